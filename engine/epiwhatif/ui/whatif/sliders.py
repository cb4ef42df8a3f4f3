"""A slider for each share in a measure.

A move starts no rerun. comparison.js shows a preview, and asks for one when the slider rests.
"""

import html
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from epiwhatif.core.errors import InputError
from epiwhatif.core.given import is_number
from epiwhatif.outlook.described import Effect, Setting
from epiwhatif.outlook.measures import Measure
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.ui.whatif.editing import setter
from epiwhatif.ui.work.settings import bound
from epiwhatif.ui.work.workspace import Workspace

_DRAWN = "whatif_sliders"


class Slider(NamedTuple):
    """The setting `name` of measure `place`, in scenario `number`. A range gets two handles."""

    number: int
    place: int
    name: str
    setting: Setting
    share: Effect

    @property
    def key(self) -> str:
        kind = "range" if isinstance(self.share, tuple) else "value"
        return f"whatif_slider_{self.number}_{self.place}_{self.name}_{kind}"

    @property
    def percent(self) -> Any:
        ends = self.share if isinstance(self.share, tuple) else (self.share,)
        percents = tuple(round(100.0 * end, 6) for end in ends)
        return percents if len(percents) > 1 else percents[0]


def sliders_of(scenario: Scenario, number: int) -> list[Slider]:
    measures = enumerate(scenario.measures)
    return [slider for place, measure in measures for slider in _sliders(measure, number, place)]


def show_sliders(measure: Measure, number: int, place: int) -> None:
    for slider in _sliders(measure, number, place):
        setting, percent = slider.setting, slider.percent
        highest = max(percent) if isinstance(percent, tuple) else percent
        most = max(100.0 * (setting.slider_most or setting.most), highest)
        keywords = bound(slider.key, percent, lambda _: None)
        keywords["on_change"] = "ignore"
        st.slider(setting.label, 0.0, most, None, 1.0, "%g%%", **keywords)
        st.session_state.setdefault(_DRAWN, {})[slider.key] = slider


def show_sentence(measure: Measure, place: int) -> None:
    """Plain HTML with an id, so that a preview can reword it."""
    st.html(f'<p class="measure" id="measure-{place}">{html.escape(measure.sentence())}</p>')


def store_moves(work: Workspace, plan: Plan) -> None:
    """A slider that differs from the plan was moved, unless the plan changed since it was drawn."""
    drawn = st.session_state.get(_DRAWN, {})
    for number, scenario in enumerate(plan.scenarios):
        for slider in sliders_of(scenario, number):
            percent = st.session_state.get(slider.key, slider.percent)
            if percent != slider.percent and drawn.get(slider.key) == slider:
                share = _share(list(percent) if isinstance(percent, tuple | list) else [percent])
                # At once, since the next move may end this run before the slider is drawn.
                drawn[slider.key] = slider._replace(share=share)
                setter(work, ("scenarios", number, "measures", slider.place))(slider.name, share)


def moved(scenario: Scenario, sliders: Sequence[Slider], percents: object) -> Scenario:
    """With each slider's handles where the browser says that they are."""
    if not (isinstance(percents, list) and len(percents) == len(sliders)):
        raise InputError("Give the handles of each slider.")
    measures = list(scenario.measures)
    for slider, ends in zip(sliders, percents, strict=True):
        measures[slider.place] = replace(measures[slider.place], **{slider.name: _share(ends)})
    return replace(scenario, measures=tuple(measures))


def _sliders(measure: Measure, number: int, place: int) -> list[Slider]:
    return [
        Slider(number, place, name, setting, getattr(measure, name))
        for name, setting in measure.settings().items()
        if setting.unit == "share" and measure.default(name) is not None
    ]


def _share(percents: object) -> Any:
    if not (isinstance(percents, list) and all(map(is_number, percents))):
        raise InputError("A slider's handles are numbers.")
    shares = tuple(percent / 100 for percent in percents)
    return shares[0] if len(shares) == 1 else shares
