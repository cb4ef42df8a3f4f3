"""How well each estimator would have forecast the visitor's own past counts."""

import streamlit as st

from epiwhatif.jobs.kinds.backtest import load_result, request
from epiwhatif.ui.forecast.backtest_view import ask_backtest, run_here, show_backtest
from epiwhatif.ui.widgets import batches
from epiwhatif.ui.widgets.text import page_header, stop_on_input_error
from epiwhatif.ui.work import files, listing, workspace

page_header("Backtest", "Forecast your own past from what was known then, and see what held.")
work = workspace.current()
files.require_settled(work)

with stop_on_input_error():
    if batches.wants_background_runs("backtest", "Your current counts"):
        show_backtest(batches.job_result("backtest", load_result))
        st.stop()
    series = work.require_series()
    listing.show_title(work)
    estimators, origins = ask_backtest(work, series)
    if batches.is_quick(estimators, len(origins)):
        show_backtest(run_here(work, estimators, origins))
    else:
        title = f"{work.analysis.title}: {', '.join(estimators)}"
        batches.start_job(
            "backtest", title, lambda: request(series, work.settings, estimators, origins)
        )
