"""A browser tab under AppTest, whose work is kept as in the real app."""

from streamlit.testing.v1 import AppTest

from epiwhatif.store.people.visitors import guest
from epiwhatif.store.work.analyses import list_analyses, load_analysis
from tests.browser import PATIENCE_SECONDS


def _script():
    import runpy

    import streamlit as st

    from epiwhatif.ui.share.link_view import show_link
    from epiwhatif.ui.shell import navigation
    from epiwhatif.ui.widgets.text import stop_on_input_error
    from epiwhatif.ui.work.keeping import keeping_work

    navigation.navigation()
    with keeping_work(in_address=False), stop_on_input_error():
        if (path := navigation.page_path(st.session_state["page"])).exists():
            runpy.run_path(str(path))
        else:
            show_link(st.session_state["page"], may_work=True)


class Tab:
    """`page` is a page's name or a saved scenario's id. Tabs of one `browser` share a visitor."""

    def __init__(self, page="forecast", browser="one", analysis=None):
        self.browser = browser
        self.test = AppTest.from_function(_script, default_timeout=PATIENCE_SECONDS)
        self.test.session_state["access.key"] = browser
        if analysis:
            self.test.query_params["analysis"] = analysis
        self.go(page)

    @property
    def work(self):
        return self.test.session_state["workspace"]

    @property
    def words(self):
        kinds = ("header", "markdown", "caption", "info", "warning", "error", "toast")
        texts = (each.value for kind in kinds for each in getattr(self.test, kind))
        return " ".join(texts).replace("\\", "").replace("\u2060", "")

    def run(self, _widget=None):
        assert not self.test.run().exception
        return self

    def go(self, page):
        self.test.session_state["page"] = page
        return self.run()

    def reloaded(self):
        return Tab(self.test.session_state["page"], self.browser, self.work.record.id)

    def set(self, key, value):
        return self.run(self.test.get_by_key(key).set_value(value))

    def press(self, label):
        return self.run(next(b for b in self.test.button if b.label.startswith(label)).click())

    def answer(self, question, option):
        box = next(each for each in self.test.selectbox if each.label.startswith(question))
        return self.run(box.select(option))

    def pick(self, label, number=0):
        menu = next(each for each in self.test.menu_button if each.label == label)
        return self.run(menu.click(menu.options[number]))

    def drop(self, table, name="data.csv", box="start"):
        content = table.to_csv(index=False).encode()
        boxes = self.test.file_uploader
        uploader = next((each for each in boxes if each.key.startswith(box)), boxes[0])
        return self.run(uploader.upload(name, content))

    def stored(self):
        visitor = guest(self.browser)
        listed = [each for each in list_analyses(visitor) if not each.deleted]
        return [load_analysis(visitor, each.id).analysis for each in listed]
