"""One browser tab's work: the analysis that it shows, and the results that follow from it."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

import streamlit as st

from epiwhatif.api.fitting.fit import fit_with
from epiwhatif.api.registry import estimator_named
from epiwhatif.api.work.analysis import Analysis
from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.outlook.forecast import forecast
from epiwhatif.store.people.visitors import Visitor
from epiwhatif.store.work.analyses import StoredAnalysis, load_analysis, save_analysis
from epiwhatif.store.work.merging import same
from epiwhatif.ui.shell.access import computing, current_visitor
from epiwhatif.ui.shell.memory import RESULTS, UPLOADS
from epiwhatif.ui.shell.navigation import link_to
from epiwhatif.ui.work import drafts

T = TypeVar("T")
_PAGES_APART = ("places.", "hospital.")
"""What these pages keep belongs to the visitor, and to no analysis."""
_RETRY_SECONDS = 10


@dataclass(eq=False)
class _Copy:
    """An analysis as this tab has edited it since it last saw `base` in the store."""

    base: StoredAnalysis
    analysis: Analysis
    view: dict[str, Any]
    unsaved_view: dict[str, Any] = field(default_factory=dict)

    @property
    def is_unsaved(self) -> bool:
        if not self.base.version:
            return not self.analysis.is_blank
        return self.analysis is not self.base.analysis or bool(self.unsaved_view)


class Workspace:
    """It lives in a session. Its results and uploads outlive that, for this visitor alone."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.problem = ""
        """Why the store is not keeping the work."""
        self.clashed = False
        """Another tab's edit stood in the way of this one's, and the visitor has not been told."""
        self._copy, self._left_unsaved = _Copy(StoredAnalysis(), Analysis(), {}), list[_Copy]()
        self._uploads: dict[str, Any] = {}
        self._retry_at = 0.0

    @property
    def analysis(self) -> Analysis:
        return self._copy.analysis

    @property
    def record(self) -> StoredAnalysis:
        """The analysis as it was last seen in the store."""
        return self._copy.base

    @property
    def series(self) -> CaseSeries | None:
        return self.analysis.fitted_series

    @property
    def settings(self) -> FitSettings:
        return self.analysis.settings

    @property
    def source(self) -> str:
        return self.analysis.source

    def edit(self, **changes: Any) -> None:
        """Change fields of the analysis."""
        self.become(replace(self.analysis, **changes))

    def become(self, analysis: Analysis) -> None:
        names = (item.name for item in fields(Analysis))
        if not all(same(getattr(analysis, name), getattr(self.analysis, name)) for name in names):
            self._copy.analysis = analysis

    def update_settings(self, **changes: Any) -> None:
        self.edit(settings=replace(self.settings, **changes))

    def recall(self, name: str, default: Any = None) -> Any:
        """How a page was left. What a result depends on belongs in the analysis instead."""
        value = drafts.recall(name) if name.startswith(_PAGES_APART) else self._copy.view.get(name)
        return default if value is None else value

    def keep(self, name: str, value: Any) -> None:
        if value == self.recall(name):
            return
        if name.startswith(_PAGES_APART):
            drafts.keep(name, value)
        else:
            self._copy.view[name] = self._copy.unsaved_view[name] = value

    def start(self, analysis: Analysis) -> None:
        """Show a new analysis. The one that was open stays in the store."""
        self.open(StoredAnalysis())
        self._copy.analysis = analysis

    def open(self, record: StoredAnalysis) -> None:
        copies = [*self._left_unsaved, self._copy]
        fresh = _Copy(record, record.analysis, dict(record.view))
        self._copy = next((c for c in copies if c.base.id == record.id and c.is_unsaved), fresh)
        self._left_unsaved = [c for c in copies if c.is_unsaved and c is not self._copy]

    def synchronise(self, refresh: bool = True) -> None:
        """Store this tab's edits and, with `refresh`, take in those of other tabs.

        A store that is down must not stop the work, nor slow every click.
        """
        if time.monotonic() < self._retry_at:
            return
        try:
            while self._left_unsaved:
                self._exchange(self._left_unsaved[0])
                del self._left_unsaved[0]
            if self._copy.is_unsaved or refresh:
                self._exchange(self._copy)
        except InputError as error:
            self.problem, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
        else:
            self.problem = ""

    def _exchange(self, copy: _Copy) -> None:
        if copy.is_unsaved:
            latest, clashed = save_analysis(
                self.visitor, copy.analysis, copy.base, copy.unsaved_view
            )
            self.clashed |= clashed
        elif (found := load_analysis(self.visitor, copy.base.id, copy.base)) is not None:
            latest = found
        else:
            return
        copy.base, copy.analysis, copy.unsaved_view = latest, latest.analysis, {}
        copy.view = {**latest.view, **copy.view}

    def require_series(self) -> CaseSeries:
        """The series, or else a pointer to the first page, and the page ends."""
        if self.series is None:
            st.info("Start with your case counts, or with an example.", icon=":material/info:")
            link_to("forecast", "Go to the Forecast page")
            st.stop()
        return self.series

    def remember(self, kind: str, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, run only if `key` is not among the latest results of this kind."""
        return RESULTS.remember(self.visitor.id, kind, key, compute)

    def held(self, name: str, otherwise: Callable[[], T]) -> T:
        """What was last given to `hold`, in this session or before a reload."""
        if name not in self._uploads:
            self._uploads[name] = UPLOADS.remember(self.visitor.id, name, None, otherwise)
        value: T = self._uploads[name]
        if value is not None:  # An idle tab must not push out the file of another.
            self.hold(name, value)
        return value

    def hold(self, name: str, value: object) -> None:
        """For a file's own rows, which may be patients', and so are never stored."""
        self._uploads[name] = value
        UPLOADS.put(self.visitor.id, name, None, value)

    def fit(self, series: CaseSeries | None = None, settings: FitSettings | None = None) -> Fit:
        """The current fit, or that of another series or other settings. May raise InputError."""
        counts = self.require_series() if series is None else series
        chosen = settings or self.settings
        # Beside the chosen estimator, one that takes a single signal is shown with that alone.
        takes_them = settings is None or estimator_named(chosen.estimator).takes_signals
        also = self.analysis.also if series is None and takes_them else ()

        def compute() -> Fit:
            with st.spinner("Fitting the model to your counts…", show_time=True), computing():
                return fit_with(counts, chosen, also)

        return self.remember("fit", fit_key(counts, chosen, also), compute)

    @property
    def horizon(self) -> int:
        """How many periods ahead the first page shows."""
        return self.analysis.horizon or self.require_series().default_horizon

    def outlook(
        self, horizon: int | None = None, interventions: Iterable[Any] = (), fit: Fit | None = None
    ) -> Outlook:
        fitted, periods, measures = fit or self.fit(), horizon or self.horizon, tuple(interventions)

        def compute() -> Outlook:
            with computing():
                return forecast(fitted, periods, measures)

        # A Fit is hashed by identity, so a loaded fit never gets the outlook of a refit.
        return self.remember("outlook", (fitted, periods, measures), compute)


def current() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace(current_visitor())
    work: Workspace = st.session_state["workspace"]
    return work


def fit_key(series: CaseSeries, settings: FitSettings, also: Iterable[CaseSeries] = ()) -> Hashable:
    population = settings.population and float(settings.population)
    priors = dict(sorted(settings.priors.items()))
    named = series.name, series.place, tuple(series.notes)
    digests = series.digest, *((other.name, other.digest) for other in also)
    return digests, named, repr(replace(settings, population=population, priors=priors))
