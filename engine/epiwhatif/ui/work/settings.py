"""The optional facts that sharpen a forecast. The workspace holds them, not the widgets."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from epiwhatif.api.fitting.serial_interval import LEAST_DAYS, MOST_DAYS, with_serial_interval
from epiwhatif.core.settings import MAX_POPULATION, FitSettings
from epiwhatif.priors.presets import PRESETS, preset
from epiwhatif.ui.priors.layer import change_settings
from epiwhatif.ui.work.workspace import Workspace

SEASONS = {"north": "Northern hemisphere", "south": "Southern hemisphere"}
PATHOGENS = {name: entry.label for name, entry in PRESETS.items()}
_NOT_GIVEN = ""
_DRAWN_NOW, _DRAWN_BEFORE = "bound.now", "bound.before"


def begin_drawing() -> None:
    """Call as each run of the whole page starts."""
    st.session_state[_DRAWN_BEFORE] = st.session_state.pop(_DRAWN_NOW, set())


def bound(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands each change to `store`."""
    state = st.session_state
    drawn = state.setdefault(_DRAWN_NOW, set())
    # After st.stop the browser forgets the widgets below it, and Streamlit does not. One that came
    # back would show its default, and hand that to `store` at the next click.
    before = state.get(_DRAWN_BEFORE, ())
    is_on_screen, resent = key in drawn or key in before, f"resent {key}"
    drawn.add(key)
    # After a run that was only interrupted it is still there, and the value sent again can arrive
    # after a click and hide it. So the next run says once more what the value is.
    if not is_on_screen and key in state:
        drawn.add(resent)
    if not is_on_screen or resent in before or key not in state or state[key] != value:
        state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def kept(work: Workspace, name: str, default: Any) -> dict[str, Any]:
    """Keywords for a widget whose value survives page switches and reloads."""
    return bound(name, work.recall(name, default), lambda value: work.keep(name, value))


def pathogen_input(key: str, value: str | None, store: Callable[[str | None], None]) -> None:
    value = value and value.strip().lower()
    _optional_choice("Pathogen", "Unknown or other", PATHOGENS, key, value, store)


def season_input(key: str, value: str | None, store: Callable[[str | None], None]) -> None:
    _optional_choice("Season", "None or unknown", SEASONS, key, value, store)


def _optional_choice(
    label: str,
    nothing: str,
    names: dict[str, str],
    key: str,
    value: str | None,
    store: Callable[[str | None], None],
) -> None:
    options = {_NOT_GIVEN: nothing, **names}
    keywords = bound(key, value or _NOT_GIVEN, lambda chosen: store(chosen or None))
    st.selectbox(label, list(options), format_func=options.__getitem__, **keywords)


def ask_settings(work: Workspace) -> None:
    settings = work.settings
    with st.container(horizontal=True):
        population, pathogen, interval, season = (
            st.container(width=205, gap="xxsmall") for _ in range(4)
        )
    with population:
        st.number_input(
            "Population",
            min_value=2,
            max_value=int(MAX_POPULATION),
            value=None,
            step=1000,
            placeholder="Not given",
            **bound(
                "population",
                settings.population and round(settings.population),
                lambda people: work.update_settings(population=people),
            ),
        )
        st.caption("Lets a wave run out of people to infect, and allows vaccination what-ifs.")
    with pathogen:
        pathogen_input("pathogen", settings.pathogen, lambda x: change_settings(work, pathogen=x))
        st.caption("Says how fast one case leads to the next, which narrows Rt.")
    with interval:
        _ask_serial_interval(work)
        st.caption("Does the same where your pathogen is not listed, or you know better.")
    with season:
        season_input("season", settings.season, lambda x: work.update_settings(season=x))
        st.caption("For a disease that follows the calendar: lets the time of year count.")


def _ask_serial_interval(work: Workspace) -> None:
    def store(days: float | None) -> None:
        others = {k: v for k, v in work.settings.priors.items() if k != "generation_days"}
        work.update_settings(priors=with_serial_interval(others, days))

    priors = work.settings.priors
    given = priors.get("generation_days")
    days = given and min(max(float(given.median), LEAST_DAYS), MOST_DAYS)
    st.number_input(
        "Serial interval, in days",
        min_value=LEAST_DAYS,
        max_value=MOST_DAYS,
        value=None,
        step=0.5,
        format="%.1f",
        placeholder="Set under Assumptions" if "gamma" in priors else "Not given",
        disabled="gamma" in priors,
        **bound("serial_interval", days, store),
    )


def describe(settings: FitSettings) -> str:
    """A sentence on what a result rests on besides the counts, if anything."""
    parts = [
        settings.estimator != FitSettings.estimator and f"the {settings.estimator} method",
        settings.model and settings.model.upper(),
        settings.population and f"population {settings.population:,.0f}",
        settings.pathogen and preset(settings.pathogen).label,
        settings.season and SEASONS[settings.season].lower(),
        bool(settings.priors) and "your own assumptions",
        bool(settings.earlier or settings.transferred) and "what earlier outbreaks showed",
    ]
    named = ", ".join(part for part in parts if isinstance(part, str))
    return f"Fitted with: {named}." if named else ""
