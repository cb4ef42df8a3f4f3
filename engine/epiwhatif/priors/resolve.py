"""The priors in force: the one place where their sources are put together."""

from collections.abc import Mapping
from typing import Literal

from epiwhatif.core.distributions import Fixed, Prior
from epiwhatif.core.fit import Fit
from epiwhatif.core.priors import Priors, Source, SourcedPrior
from epiwhatif.core.series import CaseSeries
from epiwhatif.core.settings import FitSettings
from epiwhatif.priors import defaults
from epiwhatif.priors.presets import preset
from epiwhatif.priors.signals import signal_priors

Family = Literal["tracking", "steady", "agents"]
TIMING = frozenset({"gamma", "sigma", "generation_days"})
_FAMILIES: dict[str, Family] = {
    "adaptive": "tracking",
    "ensemble": "tracking",
    "deepimc": "agents",
    "abc": "agents",
}
_IN_THE_GUIDE = {"beta", "gamma", "reporting", "initial_infected", "dispersion"}


def resolve_priors(
    series: CaseSeries, settings: FitSettings, family: Family | None = None
) -> dict[str, SourcedPrior]:
    """Each prior that a fit uses, from the first source that has one. All are independent.

    The sources are the user, earlier outbreaks, the signal, the pathogen, and the defaults of the
    estimator's `family`. A prior that the model has no use for is left out.
    """
    family = family or _FAMILIES.get(settings.estimator, "steady")
    known = _known(series, settings)
    if family == "tracking":
        return _for_tracking(known, settings)
    if family == "agents":
        usual = _from("default", defaults.agent_defaults(settings.population_or_inf))
    else:
        usual = _from("default", defaults.STEADY_DEFAULTS)
        usual |= _from("guide", defaults.GUIDE_PRIORS if is_guide_model(series, settings) else {})
    priors = _with_one_timing(usual | known, settings.form)
    # The default for beta is made for slow diseases in the guide's model.
    if not priors["beta"].is_stated and (family == "agents" or "generation_days" in known):
        del priors["beta"]
        priors |= _from("default", {"starting_rt": defaults.STARTING_RT_PRIOR})
    # Counts cannot tell a longer delay from an earlier start, so its distribution is fixed.
    spread = priors.pop("delay_sd_days", None)
    if delay := priors.get("delay_days"):
        priors["delay_days"] = SourcedPrior(Fixed(round(delay.prior.median)), delay.source)
        if spread and family == "steady":
            priors["delay_sd_days"] = SourcedPrior(Fixed(spread.prior.median), spread.source)
    return priors


def priors_of(fit: Fit) -> Priors:
    """A fit that kept no record of its priors still had the user's, and its pathogen's timing."""
    if fit.priors:
        return fit.priors
    known = _known(fit.series, fit.settings).items()
    return {n: p for n, p in known if p.source == "user" or n in ("generation_days", "delay_days")}


def timing_source(priors: Priors) -> Source:
    """Where the generation time comes from."""
    found = priors.get("gamma") or priors.get("generation_days")
    return found.source if found else "default"


def is_guide_model(series: CaseSeries, settings: FitSettings) -> bool:
    """Plain SIR with a prior for gamma is the calibration guide's model, priors and all."""
    plain = settings.form == "sir" and not settings.changes
    return plain and {"gamma"} <= set(_known(series, settings)) <= _IN_THE_GUIDE


def _from(source: Source, priors: Mapping[str, Prior]) -> dict[str, SourcedPrior]:
    return {name: SourcedPrior(prior, source) for name, prior in priors.items()}


def _known(series: CaseSeries, settings: FitSettings) -> dict[str, SourcedPrior]:
    pathogen = settings.pathogen and settings.pathogen.strip().lower()
    # An earlier outbreak's infectious period would otherwise overrule a typed serial interval.
    overruled = TIMING if settings.priors.keys() & {"gamma", "generation_days"} else ()
    carried = {n: prior for n, prior in settings.transferred.items() if n not in overruled}
    of_signal = signal_priors(series.quantity.event, pathogen)
    if not series.quantity.is_count:
        of_signal.pop("reporting", None)
    known = (
        _from("pathogen", preset(pathogen).priors if pathogen else {})
        | _from("signal", of_signal)
        | _from("earlier outbreak", carried)
        | _from("user", settings.priors)
    )
    # The usual spread does not go with a delay of the user's own, which may be shorter than it.
    if "delay_days" in settings.priors and "delay_sd_days" not in settings.priors:
        known.pop("delay_sd_days", None)
    if series.prevalence:
        return {name: each for name, each in known.items() if not name.startswith("delay")}
    return known


def _for_tracking(known: dict[str, SourcedPrior], settings: FitSettings) -> dict[str, SourcedPrior]:
    usual = {**defaults.TRACKING_DEFAULTS, "latent_share": defaults.LATENT_SHARE_PRIOR}
    if settings.population is None:
        del usual["immune"], usual["waning"]
    if settings.model == "sir":
        del usual["latent_share"]
    priors = _from("default", usual) | known
    if "gamma" in priors:
        del priors["generation_days"]
    return priors


def _with_one_timing(priors: dict[str, SourcedPrior], model: str) -> dict[str, SourcedPrior]:
    """A known generation time stands in for the rates that have no prior of their own."""
    rates = ["gamma", "sigma"] if model == "seir" else ["gamma"]
    open_rates = [name for name in rates if not priors[name].is_stated]
    used = set(rates)
    if "generation_days" in priors and open_rates:
        used = (used - set(open_rates)) | {"generation_days"}
        if model == "seir":
            used.add("latent_share")
            priors.setdefault("latent_share", SourcedPrior(defaults.LATENT_SHARE_PRIOR, "default"))
    unused = (TIMING | {"latent_share"}) - used
    return {name: each for name, each in priors.items() if name not in unused}
