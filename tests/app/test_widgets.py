"""A bound widget shows the value that the workspace holds."""

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from epiwhatif.ui.work.settings import begin_drawing, bound

    begin_drawing()
    state = st.session_state
    if state.pop("ends early", False):
        st.stop()
    keywords = bound("view", state.get("held", "b"), lambda chosen: state.update(held=chosen))
    st.radio("View", ["a", "b", "c"], **keywords)


def sent(test):
    """The value that this run tells the browser to show, if any."""
    message = test.radio[0].proto
    return message.raw_value if message.set_value else None


def test_a_value_sent_again_cannot_hide_a_click_that_crossed_it():
    test = AppTest.from_function(page).run()
    assert sent(test) == "b"
    assert sent(test.run()) is None
    test.session_state["ends early"] = True
    assert sent(test.run().run()) == "b"
    assert sent(test.radio[0].set_value("c").run()) == "c"
    assert sent(test.run()) is None
