"""Analyses, made from the drafts that held each visitor's current and earlier work."""

import logging
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_OF_THE_VISITOR = ("places.", "hospital.")
_OF_THE_ANALYSIS = ("plan", "example_scenarios", "reading", "upload", "link.updating")


def upgrade() -> None:
    analyses = op.create_table(
        "analyses",
        sa.Column("owner", sa.String(64), primary_key=True),
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("expires_at", sa.Double, index=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    drafts = sa.Table("drafts", sa.MetaData(), autoload_with=connection)
    # The current work goes last, so that it is the latest changed.
    for name in ("earlier work", "workspace"):
        for draft in connection.execute(drafts.select().where(drafts.c.name == name)).all():
            try:
                rows, choices = _converted(draft)
            except ValueError as error:  # One damaged draft must not lock everybody out.
                logging.getLogger(__name__).warning("A draft was left as it was: %s", error)
                continue
            this = (drafts.c.owner == draft.owner) & (drafts.c.name == name)
            connection.execute(drafts.delete().where(this))
            op.bulk_insert(analyses, rows)
            op.bulk_insert(drafts, choices)


def _converted(draft: Any) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The rows of its analyses, and the drafts of what belongs to none."""
    from epiwhatif.store.archive import pack, unpack
    from epiwhatif.store.work.analyses import row_of

    work, choices = unpack("draft", draft.content), []
    if draft.name == "workspace":
        records = [_record(**work)]
        for name, value in work["choices"].items():
            if name.startswith(_OF_THE_VISITOR) and value is not None:
                content = pack("draft", value)
                changes = {"name": name[:64], "size": len(content), "content": content}
                choices.append(draft._asdict() | changes)
    else:
        records = [_record(source, *rest) for source, rest in reversed(work.items())]
    kept = [record for record in records if not record.analysis.is_blank]
    return [row_of(record, draft.owner, draft.expires_at) for record in kept], choices


def _record(source: str, series: Any, settings: Any, choices: dict[str, Any]) -> Any:
    from epiwhatif.api.work.analysis import Analysis, choices_of
    from epiwhatif.outlook.plans.plan import Plan
    from epiwhatif.store.work.analyses import StoredAnalysis

    plan, examples = dict(choices.get("plan") or {}), choices.get("example_scenarios") or []
    scenarios = plan.get("scenarios")
    plan["scenarios"] = [scenario for scenario in scenarios or [] if scenario not in examples]
    view = {
        name: value
        for name, value in choices.items()
        if name not in _OF_THE_ANALYSIS and not name.startswith((*_OF_THE_VISITOR, "horizon_"))
    }
    view["share.title"] = (choices.get("share.title") or {}).get(source)
    view["whatif.example"] = scenarios is None or scenarios != plan["scenarios"]
    analysis = Analysis(
        source=source,
        reading=choices_of(choices.get("reading") or {}),
        series=series,
        settings=settings,
        horizon=None if series is None else choices.get(f"horizon_{series.period}"),
        plan=Plan.from_dict(plan),
    )
    return StoredAnalysis(version=1, analysis=analysis, view=view)
