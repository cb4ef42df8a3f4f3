"""Age groups on the What if page: who they are, whom a measure aims at, and their outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from epiwhatif.core.ages import age_band
from epiwhatif.core.errors import InputError
from epiwhatif.outlook.groups.groups import Groups
from epiwhatif.outlook.groups.order import best_order
from epiwhatif.outlook.groups.strata import group_names
from epiwhatif.outlook.groups.uploads import read_contacts
from epiwhatif.outlook.measures import Measure, Vaccinate
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.results.comparison import Comparison, Outcome
from epiwhatif.priors.mixing import PYRAMIDS, SETTINGS
from epiwhatif.report.whatif import groups as words
from epiwhatif.report.whatif.assumptions import cautions
from epiwhatif.ui.shell.access import computing
from epiwhatif.ui.whatif.editing import (
    current_plan,
    guarded,
    refuse,
    set_plan,
    setter,
    show_refusal,
)
from epiwhatif.ui.widgets.charts import download_numbers
from epiwhatif.ui.widgets.text import escape, show_error, show_warnings
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

Store = Callable[[str, Any], None]
TAB = "By age"
_OWN = "own"
_COLUMNS = {
    "people": ("People", 1),
    "coverage": ("Vaccinated so far, %", 100),
    "admission_risk": ("Admitted, % of infected", 100),
    "death_risk": ("Die, % of infected", 100),
}


def _names(work: Workspace, plan: Plan) -> tuple[str, ...]:
    return group_names(plan.groups or Groups(), work.series.age_bands if work.series else ())


def oldest_first(work: Workspace) -> tuple[str, ...]:
    names = _names(work, current_plan(work))
    return tuple(sorted(names, key=lambda name: age_band(name) or (0, 0), reverse=True))


def ask_where(work: Workspace, measure: Measure, key: str, store: Store) -> None:
    if isinstance(measure, Vaccinate) or measure.default("setting") or not measure.can_be_aimed:
        return
    groups = current_plan(work).groups or Groups()
    st.selectbox(
        "Only in the setting",
        list(dict.fromkeys(["", *(groups.contacts or SETTINGS), measure.setting or ""])),
        format_func=lambda setting: setting.capitalize() or "Any",
        **bound(f"{key}_setting", measure.setting or "", partial(store, "setting")),
    )


def ask_whom(work: Workspace, measure: Measure, key: str, store: Store) -> None:
    if not measure.can_be_aimed:
        return
    chosen = list(measure.groups or ())
    st.multiselect(
        "Groups, in order of priority" if isinstance(measure, Vaccinate) else "Only for the ages",
        list(dict.fromkeys([*_names(work, current_plan(work)), *chosen])),
        placeholder="The oldest" if measure.aims_at_oldest else "Everybody",
        **bound(f"{key}_groups", chosen, partial(store, "groups")),
    )


def offer_groups(work: Workspace, plan: Plan) -> None:
    if (box := st.expander("Age groups", key="whatif_groups", on_change="rerun")).open:
        with box:
            _ask_groups(work, plan)


def _ask_groups(work: Workspace, plan: Plan) -> None:
    groups, names = plan.groups or Groups(), _names(work, plan)

    are_in_use = bool(groups.names or (work.series and work.series.age_bands)) or any(
        measure.groups for scenario in plan.scenarios for measure in scenario.measures
    )

    def edit(change: Callable[[Groups], Groups]) -> None:
        now = current_plan(work)
        try:
            set_plan(work, replace(now, groups=change(now.groups or Groups())))
        except InputError as error:
            refuse(error)

    def rename(text: str) -> None:
        wanted = tuple(name for name in map(str.strip, text.split(",")) if name)
        if groups.contacts is not None or any(getattr(groups, name) for name in _COLUMNS):
            refuse(
                InputError("Your numbers belong to these groups. Go back to the defaults first.")
            )
        else:
            edit(lambda own: replace(own, names=wanted))

    def upload(files: Any) -> None:
        if files:
            edit(partial(_with_files, {file.name: file for file in files}, names * are_in_use))

    key = "whatif_group_names"
    st.text_input("Age bands", **bound(key, ", ".join(names), guarded(key, rename)))
    show_refusal(key)
    labels = {name: label for name, (label, _, _) in PYRAMIDS.items()}
    pyramid = groups.pyramid if isinstance(groups.pyramid, str) else _OWN
    st.selectbox(
        "The population's ages",
        [*labels, _OWN] if pyramid == _OWN else list(labels),
        format_func=lambda name: labels.get(name, "From your file"),
        disabled=groups.people is not None,
        **bound("whatif_pyramid", pyramid, lambda name: edit(partial(replace, pyramid=name))),
    )
    _ask_column(groups, names, edit)
    key, keep = "whatif_contacts", guarded("whatif_contacts", upload)
    st.file_uploader(
        "Your own contacts or pyramid",
        ["csv", "xlsx"],
        accept_multiple_files=True,
        help="As Epydemix or socialmixr write them. Put home, school, work or community in each "
        "matrix's file name, and population or age_distribution in the pyramid's.",
        key=key,
        on_change=lambda: keep(st.session_state[key]),
    )
    show_refusal(key)
    if groups.contacts is not None:
        st.caption(escape(f"Your contacts are in use: {', '.join(groups.contacts)}."))
    if plan.groups is not None:
        st.button(
            "Go back to the defaults",
            on_click=lambda: set_plan(work, replace(current_plan(work), groups=None)),
        )


def _with_files(files: dict[str, Any], names: tuple[str, ...], groups: Groups) -> Groups:
    """Without `names`, the matrices give the bands."""
    read = read_contacts(files, names, groups.pyramid)
    people = groups.people if read.pyramid == groups.pyramid else None
    contacts = read.contacts or groups.contacts
    names = read.names if read.contacts else groups.names
    return replace(groups, names=names, people=people, contacts=contacts, pyramid=read.pyramid)


def _ask_column(
    groups: Groups, names: tuple[str, ...], edit: Callable[[Callable[[Groups], Groups]], None]
) -> None:
    """A box for each group, for one quantity at a time."""
    field = st.selectbox(
        "Your own numbers for each group",
        list(_COLUMNS),
        None,
        format_func=lambda name: _COLUMNS[name][0],
        placeholder="People, coverage or risks",
        key="whatif_group_column",
    )
    if field is None:
        return
    scale, given = _COLUMNS[field][1], getattr(groups, field)
    keys = [f"whatif_group_{field}_{name}_{given}" for name in names]

    def save() -> None:
        typed = [st.session_state[key] for key in keys]
        if field == "coverage" and any(typed):
            typed = [value or 0 for value in typed]
        if None in typed and any(typed):
            refuse(InputError("Fill in every group, or none."))
        else:
            values: Any = None if None in typed else [value / scale for value in typed]
            edit(lambda own: replace(own, names=names, **{field: values}))

    with st.form("whatif_group_numbers", border=False):
        for at, name in enumerate(names):
            value = None if given is None else round(given[at] * scale, 8)
            st.number_input(escape(name), 0.0, None, value, format="%.10g", key=keys[at])
        st.form_submit_button(
            "Use these", on_click=guarded("whatif_group_numbers", lambda _: save()), args=(True,)
        )
    show_refusal("whatif_group_numbers")


def show_groups(work: Workspace, comparison: Comparison, plan: Plan, number: int) -> None:
    """`number` is that of the scenario on show, in `plan`."""
    shown = {outcome.name: outcome for outcome in comparison.outcomes}
    name = plan.scenarios[number].name if plan.scenarios else ""
    outcome = shown.get(name, comparison.outcomes[0])
    show_by_age(comparison, outcome, [*comparison.fit.warnings, *cautions(comparison)])
    if plan.hospital is None:
        st.caption("To see beds, give your hospital under Hospital demand.")
    if name in shown and not plan.scenarios[number].counterfactual:
        _show_order(work, comparison, plan.scenarios[number].measures, number)


def show_by_age(comparison: Comparison, outcome: Outcome, warnings: Sequence[str] = ()) -> None:
    st.markdown(f"**{escape(words.group_finding(comparison, outcome))}**")
    show_warnings(warnings)
    show_cells(words.group_cells(comparison, outcome))
    st.caption("Of the coming days: medians, which need not add up, and 95% ranges.")
    if outcome.beds_by_age:
        panels, numbers = words.beds_chart(comparison, outcome)
        for column, panel in zip(st.columns(len(panels)), panels, strict=True):
            column.altair_chart(panel, width="stretch", alt="Beds occupied by day")
    with st.container(horizontal=True, gap="medium"):
        table = partial(words.group_table, comparison)
        download_numbers(table, "outcomes_by_age", "Download the table")
        if outcome.beds_by_age:
            download_numbers(numbers, "beds_by_age", "Download the charts' numbers")


def show_cells(cells: pd.DataFrame) -> None:
    """A small table of text, whose headings may be the user's. A second line is a range."""

    def marked(cell: object) -> str:
        value, _, span = map(escape, str(cell).partition("\n"))
        return f"{value}  \n:small[:gray[{span}]]" if span else value

    st.table(cells.rename(index=escape, columns=escape).map(marked))


def _show_order(
    work: Workspace, comparison: Comparison, measures: tuple[Measure, ...], number: int
) -> None:
    st.subheader("Who should get the doses first?", anchor=False)
    places = [at for at, m in enumerate(measures) if isinstance(m, Vaccinate) and not m.taken]
    if not places:
        st.caption("Add Vaccinate to this scenario to find the order that averts most admissions.")
        return
    campaign: Vaccinate = replace(measures[places[0]], groups=None)  # type: ignore[assignment]
    others = measures[: places[0]] + measures[places[0] + 1 :]
    fit, plan = comparison.fit, comparison.plan
    taken = tuple(m for s in plan.scenarios for m in s.measures if m.taken is not False)
    key = (fit, plan.days, plan.hospital, plan.groups, campaign, others, taken)
    try:
        with computing(), st.spinner("Trying orders…"):
            ranking = work.remember("order", key, lambda: best_order(fit, plan, campaign, others))
    except InputError as error:
        show_error(error)
        return
    st.markdown(f"**{escape(words.order_finding(ranking))}**")
    show_cells(words.order_cells(ranking))
    st.caption("Beside the same scenario without these doses, and ranked by the mean averted.")
    store, order = setter(work, ("scenarios", number, "measures", places[0])), ranking.best.groups
    st.button(
        "Use the best order in this scenario",
        disabled=order == measures[places[0]].groups,
        on_click=store,
        args=("groups", order),
    )
    download_numbers(ranking.table, "order_of_doses", "Download the orders")
