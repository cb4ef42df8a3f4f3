"""The brief for a director: one HTML file that needs nothing else, and prints well."""

import os

from epiwhatif.api.questions.season import season
from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.core.fit import Fit
from epiwhatif.core.notice import doubtful
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.words import (
    day_text,
    describe_series,
)
from epiwhatif.core.writing import write_file
from epiwhatif.outlook.fitted import parameter
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.priors.presets import preset
from epiwhatif.priors.resolve import priors_of
from epiwhatif.priors.wording import prior_sentence
from epiwhatif.report.documents.exports import to_svg
from epiwhatif.report.documents.first_page import NO_SUBTRACTION, first_page
from epiwhatif.report.documents.saved import SavedScenario, as_scenario
from epiwhatif.report.drawing.printed import printed
from epiwhatif.report.forecast.agent_model import agent_model_lines
from epiwhatif.report.forecast.forecast_chart import forecast_chart
from epiwhatif.report.forecast.season_chart import season_chart
from epiwhatif.report.forecast.season_words import season_caption, season_sentences, season_title
from epiwhatif.report.markup import render
from epiwhatif.report.whatif import assumptions
from epiwhatif.report.whatif.findings import findings
from epiwhatif.report.whatif.groups import group_findings
from epiwhatif.report.whatif.outcomes import outcome_words
from epiwhatif.report.whatif.scenario_chart import scenario_chart
from epiwhatif.report.whatif.scenario_views import chart_caption, views

_METHODS = {
    "adaptive": ", which follows transmission as it changes, and carries it forward as a network "
    "has learnt to from simulated epidemics",
    "deepimc": ", which fits the latest wave with an agent model whose contacts may change",
    "ensemble": ", which mixes several others by how well each has forecast these counts so far",
}
_STEADY = ", which holds transmission steady, and so suits a single wave"
_IN_WHATIFS = ("generation_days", "delay_days")
_TECHNICAL = ("latent_share", "delay_sd_days")


def brief(
    outlook: Outlook | SavedScenario,
    path: str | os.PathLike[str] | None = None,
    title: str | None = None,
    whatifs: Comparison | None = None,
) -> str:
    """Write a brief for a director, as one page of HTML that needs no other file.

    Parameters
    ----------
    outlook
        From `forecast`, or a scenario that was loaded.
    path
        Where to write it, if anywhere.
    title
        By default, one made from what is counted, where and until when.
    whatifs
        From `compare`, on the same fit.

    Returns
    -------
    str
        The HTML.
    """
    saved = as_scenario(outlook, title, whatifs)
    html = render(
        "brief.html",
        saved=saved,
        title=saved.title,
        first=first_page(saved),
        cautions=stated_cautions(saved),
        no_subtraction=NO_SUBTRACTION,
        fit=saved.outlook.fit,
        forecast=saved.shows_forecast and _forecast(saved.outlook),
        season=saved.headline and _season(saved.outlook.fit),
        whatifs=saved.whatifs and _whatifs(saved.whatifs),
        assumptions=stated_assumptions(saved),
        is_seir=bool(parameter(saved.outlook.fit, "sigma").any()),
        draws=len(saved.outlook.draws),
        estimator=ESTIMATORS.get(saved.outlook.fit.settings.estimator),
        method=_METHODS.get(saved.outlook.fit.settings.estimator, _STEADY),
    )
    if path is not None:
        write_file(path, html)
    return str(html)


def _forecast(outlook: Outlook) -> dict[str, object]:
    periods, caption = outlook.forecast_periods, ""
    if 0 < periods < outlook.horizon:
        caption = (
            f"After {day_text(outlook.ends[periods - 1])} this is a projection: what follows if "
            "transmission stops changing, which it seldom does."
        )
    return {
        "counts": describe_series(outlook.fit.series),
        "chart": to_svg(printed(forecast_chart(outlook))),
        "caption": caption,
    }


def _season(fit: Fit) -> dict[str, object]:
    ahead = season(fit)
    return {
        "title": season_title(ahead),
        "sentences": season_sentences(ahead),
        "chart": to_svg(printed(season_chart(ahead))),
        "caption": season_caption(ahead),
    }


def _whatifs(comparison: Comparison) -> dict[str, object]:
    shown = [view for view in ("cases", "beds", "icu") if view in views(comparison)]
    return {
        "findings": [*findings(comparison), *group_findings(comparison)],
        "charts": {view: to_svg(scenario_chart(comparison, view)) for view in shown},
        "captions": {view: chart_caption(comparison, view) for view in shown},
        "table": outcome_words(comparison).reset_index(),
        "estimated": assumptions.estimated(comparison),
    }


def stated_cautions(saved: SavedScenario) -> list[str]:
    fit, whatifs = saved.outlook.fit, saved.whatifs
    doubts = [*doubtful(fit.series.notes), *fit.warnings] if saved.shows_forecast else []
    return doubts + (assumptions.cautions(whatifs) if whatifs else [])


def stated_assumptions(saved: SavedScenario) -> list[str]:
    """What the numbers rest on besides the counts."""
    fit, whatifs = saved.outlook.fit, saved.whatifs
    lines = (
        [*_settings(fit, _IN_WHATIFS if whatifs else ()), saved.rt_sentence]
        if saved.headline
        else []
    )
    lines += [f"In the forecast: {measure.sentence()}" for measure in saved.outlook.interventions]
    if whatifs:
        return lines + assumptions.assumed(whatifs)
    if population := fit.settings.population:
        return [f"The counts come from a population of {population:,.0f}.", *lines]
    return ["No population was given, so the outbreak never runs short of people.", *lines]


def _settings(fit: Fit, said_later: tuple[str, ...]) -> list[str]:
    settings, lines = fit.settings, []
    if settings.pathogen:
        lines.append(f"The pathogen is {preset(settings.pathogen).label}.")
    is_adaptive = any(part.forecast_days for part in fit.parts)
    if settings.season and is_adaptive and fit.series.dated:
        lines.append(f"Transmission follows the seasons of the {settings.season}ern hemisphere.")
    if settings.changes and not is_adaptive:
        lines.append(f"Transmission changed on: {', '.join(map(str, settings.changes))}.")
    if settings.earlier and is_adaptive:
        lines.append("The forecast also uses the course of earlier outbreaks.")
    lines += agent_model_lines(fit)
    return lines + [
        prior_sentence(name, used)
        for name, used in priors_of(fit).items()
        if used.source != "default" and name not in _TECHNICAL
        if used.source == "user" or name not in said_later
    ]
