"""An analysis's earlier outbreaks, and the layer of priors that it takes from them.

The visitor keeps each outbreak that they add. An analysis uses only those chosen for it.
"""

from typing import Any

from epiwhatif.api import guide_story as story
from epiwhatif.api.fitting.strategies import adopted
from epiwhatif.core.fit import Fit
from epiwhatif.priors import transfer as carry
from epiwhatif.priors.presets import preset
from epiwhatif.ui.priors.guide_example import whole_story
from epiwhatif.ui.work import drafts
from epiwhatif.ui.work.workspace import Workspace

WIDEN = "transfer.widen"
_KEPT, _CHOSEN = "earlier outbreaks", "earlier.chosen"


def kept_fits() -> dict[str, Fit]:
    return drafts.recall(_KEPT) or {}


def forget(name: str) -> None:
    drafts.keep(_KEPT, {other: fit for other, fit in kept_fits().items() if other != name})


def earlier_fits(work: Workspace) -> dict[str, Fit]:
    """By name. The guide's example always has Mexico."""
    kept = kept_fits()
    fits = {name: kept[name] for name in work.recall(_CHOSEN, []) if name in kept}
    if whole_story(work) is None:
        return fits
    mexico = work.remember("story", None, story.mexico_and_colombia)[0]
    return {story.MEXICO.source: work.fit(mexico, story.MEXICO.settings), **fits}


def add(work: Workspace, name: str, fit: Fit) -> None:
    """Another outbreak of the same name, or other facts about it, must not change other work."""
    kept, facts = kept_fits(), (fit.series.digest, fit.settings)
    while name in kept and (kept[name].series.digest, kept[name].settings) != facts:
        name += " (another)"
    if name not in kept:
        drafts.keep(_KEPT, {**kept, name: fit})
    twins = [n for n, each in earlier_fits(work).items() if each.series.digest == fit.series.digest]
    work.keep(_CHOSEN, [*(n for n in work.recall(_CHOSEN, []) if n not in twins), name])
    follow(work)


def remove(work: Workspace, name: str) -> None:
    work.keep(_CHOSEN, [other for other in work.recall(_CHOSEN, []) if other != name])
    follow(work)


def why_left_out(work: Workspace, fit: Fit) -> str:
    if len({preset(s.pathogen) for s in (work.settings, fit.settings) if s.pathogen}) > 1:
        return "Left out, as it is another disease."
    is_itself = fit.series.digest == work.require_series().digest
    return "Left out, as an outbreak cannot be its own prior." * is_itself


def usable_fits(work: Workspace) -> dict[str, Fit]:
    return {name: fit for name, fit in earlier_fits(work).items() if not why_left_out(work, fit)}


def ticks(work: Workspace, fits: list[Fit]) -> dict[str, tuple[str, bool]]:
    """For each thing that could carry over, the name of its tick and whether it starts ticked."""
    names, timing = carry.transferable(fits), carry.biology(fits)
    if timing == ["gamma"]:  # In SIR it is the same thing as the infectious period.
        names.remove("generation_days")
    # A preset is better than its own echo, and than the timing of what may be another disease.
    adds = all(fit.settings.pathogen and carry.learnt_timing(fit) for fit in fits)
    usual = timing if adds or not work.settings.pathogen else []
    found = {name: (f"transfer.{name}.{usual}", name in usual) for name in names}
    return {carry.EARLIER: ("transfer.curve", True), **found}


def carried(work: Workspace) -> carry.Transferred:
    if not (fits := list(usable_fits(work).values())):
        return carry.Transferred()
    names = [name for name, tick in ticks(work, fits).items() if work.recall(*tick)]
    return carry.transfer(fits, names, work.recall(WIDEN, carry.WIDEN))


def is_in_use(work: Workspace) -> bool:
    return bool(work.settings.transferred or work.settings.earlier)


def adopt(work: Workspace, priors: carry.Transferred) -> None:
    work.edit(settings=adopted(work.settings, priors))


def follow(work: Workspace) -> None:
    """Once in use, the layer is always what the page shows."""
    if is_in_use(work):
        adopt(work, carried(work))


def change_settings(work: Workspace, **changes: Any) -> None:
    """For a setting that bears on what carries over: the pathogen or the model.

    A layer that came with a colleague's scenario has no outbreaks to be made from again.
    """
    work.update_settings(**changes)
    if is_in_use(work) and earlier_fits(work):
        follow(work)
