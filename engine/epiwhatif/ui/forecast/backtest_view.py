"""Choose a backtest, and read its result."""

import streamlit as st

from epiwhatif.api.fitting.backtesting import DEFAULT_ORIGINS, backtest_with, plan
from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.core.series import CaseSeries
from epiwhatif.report.documents.readable import counted_words
from epiwhatif.report.forecast.backtest_charts import horizon_chart, past_forecasts_chart
from epiwhatif.scoring.backtest import Backtest
from epiwhatif.scoring.origins import GUIDE_SPLIT, Origin, periods_a_week
from epiwhatif.ui.widgets.batches import progress_bar
from epiwhatif.ui.widgets.charts import download_numbers, show_chart
from epiwhatif.ui.widgets.text import show_warnings
from epiwhatif.ui.work.settings import bound, kept
from epiwhatif.ui.work.workspace import Workspace, fit_key

ROLLING, SPLIT = "Rolling origins", "Train, validate, test"
# Column: heading, format, meaning.
SCORES = {
    "relative_log_wis": (
        "Relative error",
        "%.2f",
        "WIS on log values, over that of “same as last week”. Under 1 is better than it.",
    ),
    "coverage_95": ("95% coverage", "percent", "How often the 95% range held the value."),
    "coverage_50": ("50% coverage", "percent", "How often the 50% range held the value."),
    "mae": ("MAE", "%,.4g", "The mean distance from the forecast's median to the value."),
    "rmse": ("RMSE", "%,.4g", "As MAE, but large misses count for more."),
    "wis": ("WIS", "%,.4g", "Weighted interval score: the miss, and the width of the ranges."),
    "crps": ("CRPS", "%,.4g", "Continuous ranked probability score: much as WIS."),
    "log_score": ("Log score", "%.2f", "How surprised the forecast was. Lower is better."),
}


def ask_backtest(work: Workspace, series: CaseSeries) -> tuple[list[str], list[Origin]]:
    is_count = series.quantity.is_count
    has_people = is_count and work.settings.population is not None
    usable = [name for name, each in ESTIMATORS.items() if has_people or not each.needs_population]
    chosen = [n for n in work.recall("backtest.estimators", ["adaptive"]) if n in usable]
    estimators = st.multiselect(
        "Methods to test",
        usable,
        **bound("backtest.estimators", chosen, lambda x: work.keep("backtest.estimators", x)),
    )
    if is_count and not has_people:
        st.caption("Give the population on the Forecast page to test the other methods too.")
    with st.container(horizontal=True, gap="large"):
        design = st.segmented_control(
            "Design", [ROLLING, SPLIT], required=True, **kept(work, "backtest.design", ROLLING)
        )
        origins = _ask_split(work, series) if design == SPLIT else _ask_rolling(work, series)
    return estimators, origins


def _ask_rolling(work: Workspace, series: CaseSeries) -> list[Origin]:
    week, unit = periods_a_week(series), "Months" if series.period == "month" else "Weeks"
    ahead = kept(work, f"backtest.{unit}", series.default_horizon // week)
    count = kept(work, "backtest.origins", DEFAULT_ORIGINS)
    return plan(
        series,
        week * st.slider(f"{unit} ahead", 1, 12, width=220, **ahead),
        st.slider("Past forecasts, at most", 2, 100, width=220, **count),
        None,
    )


def _ask_split(work: Workspace, series: CaseSeries) -> list[Origin]:
    default = [round(100 * GUIDE_SPLIT[0]), round(100 * sum(GUIDE_SPLIT))]
    ends = tuple(work.recall("backtest.split", default))
    st.slider(
        "The validation block: training comes before it, and the test after",
        5,
        95,
        format="%d%%",
        width=460,
        **bound("backtest.split", ends, lambda x: work.keep("backtest.split", list(x))),
    )
    train, both = ends
    return plan(series, None, 0, (train / 100, (both - train) / 100))


def run_here(work: Workspace, estimators: list[str], origins: list[Origin]) -> Backtest:
    series = work.require_series()

    def compute() -> Backtest:
        with progress_bar("Forecasting the past") as progress:
            return backtest_with(series, work.settings, estimators, origins, progress=progress)

    key = fit_key(series, work.settings), tuple(estimators), tuple(origins)
    return work.remember("backtest", key, compute)


def show_backtest(result: Backtest) -> None:
    with st.container(border=True):
        st.markdown(f"**{result.verdict}**")
        st.caption(result.revisions)
    show_warnings(result.notes)
    names = list(result.forecasts["estimator"].unique())
    shown = st.segmented_control(
        "Past forecasts of", names, default=names[0], required=True, key=f"backtest.shown.{names}"
    )
    chart = past_forecasts_chart(result, shown)
    about, counted = "Past forecasts over what was reported", counted_words(result.series)
    show_chart(chart, result.forecasts, "backtest_forecasts", about, counted)
    st.subheader("Scores", anchor=False)
    _show_scores(result)
    if not result.is_split:
        score = st.selectbox(
            "By horizon",
            list(SCORES),
            format_func=lambda x: SCORES[x][0],
            key="backtest.by",
            width=220,
        )
        lines = horizon_chart(result, score, SCORES[score][0])
        show_chart(lines, result.by_horizon, "backtest_by_horizon", "Scores by horizon")


def _show_scores(result: Backtest) -> None:
    table = result.by_block if result.is_split else result.scores
    columns = {
        name: st.column_config.NumberColumn(title, format=style, help=meaning)
        for name, (title, style, meaning) in SCORES.items()
    }
    st.dataframe(
        table.round({"coverage_50": 2, "coverage_95": 2}),
        hide_index=True,
        column_order=["block", "estimator", *SCORES],
        column_config={"block": "Block", "estimator": "Method", **columns},
        placeholder="–",
        alt="Each method's scores",
    )
    download_numbers(table, "backtest_scores", "Download the scores")
