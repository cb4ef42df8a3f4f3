"""The ways to start: a file, or an example."""

from functools import partial

import streamlit as st

from epiwhatif.api import guide_story
from epiwhatif.api.work.examples import EXAMPLES
from epiwhatif.core.series import CaseSeries
from epiwhatif.report.theme import FORECAST
from epiwhatif.ui.data.reading import ask_for_upload
from epiwhatif.ui.priors import guide_example
from epiwhatif.ui.work.files import take_file
from epiwhatif.ui.work.switching import switch_to
from epiwhatif.ui.work.workspace import Workspace

_GUIDE_TITLE = "Mexico to Colombia"
_GUIDE = "Three weeks of counts say little. See what an earlier outbreak elsewhere adds."
_SKETCH = {
    "height": 56,
    "padding": 0,
    "mark": {"type": "area", "line": {"color": FORECAST}, "color": FORECAST, "fillOpacity": 0.2},
    "encoding": {
        "x": {"field": "index", "type": "quantitative", "axis": None, "scale": {"nice": False}},
        "y": {"field": "count", "type": "quantitative", "axis": None},
    },
}


def ask_for_file(work: Workspace, label: str) -> None:
    ask_for_upload("start", label, partial(take_file, work))


def example_cards(work: Workspace) -> None:
    st.subheader("Or try a simulated example", anchor=False)
    with st.container(horizontal=True, key="sketches"):
        for example in EXAMPLES.values():
            with st.container(border=True, width=210, height="stretch"):
                _sketch(example.series())
                _example_button(work, example.title)
                st.caption(example.description)
        with st.container(border=True, width=210, height="stretch"):
            _sketch(guide_story.mexico_and_colombia()[0])
            _example_button(work, _GUIDE_TITLE)
            st.caption(_GUIDE)


def _sketch(series: CaseSeries) -> None:
    """It also has the browser load its chart library while the visitor looks for their file."""
    st.vega_lite_chart(series.table[["count"]].reset_index(), _SKETCH, alt="The example's counts")


def example_menu(work: Workspace) -> None:
    """Not a popover, whose contents the Tab key reaches only after the whole page."""
    titles = [*(example.title for example in EXAMPLES.values()), _GUIDE_TITLE]
    if title := st.menu_button("Simulated examples", titles, icon=":material/science:"):
        _open_example(work, title)


def _example_button(work: Workspace, title: str) -> None:
    if st.button(title, width="stretch"):
        _open_example(work, title)


def _open_example(work: Workspace, title: str) -> None:
    if title == _GUIDE_TITLE:
        guide_example.open_example()
    example = next(example for example in EXAMPLES.values() if example.title == title)
    switch_to(work, example.series(), example.source, example.settings)
    st.rerun()
