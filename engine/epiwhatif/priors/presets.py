"""What is known of common pathogens.

Each median is a published figure, or lies between two. A spread covers the figures in its sources,
and other strains and settings, since a study's own interval describes only the place studied.
What no source is given for is our own round figure.
"""

from dataclasses import dataclass
from typing import NamedTuple

from epiwhatif.core.distributions import Fixed, LogitNormal, LogNormal, Prior
from epiwhatif.core.errors import InputError

_MOST_LATENT_SHARE = 0.7


class Complication(NamedTuple):
    """The share of infections that end in it, and the days from the onset of illness."""

    share: LogitNormal
    mean_days: float
    sd_days: float


class Shedding(NamedTuple):
    """The days from the onset of illness until what a person sheds is in the wastewater."""

    mean_days: float
    sd_days: float


USUAL_SHEDDING = Shedding(3, 3)
USUAL_ADMISSION = Complication(LogitNormal(0.02, 1.8), 4, 3)
USUAL_DEATH = Complication(LogitNormal(0.002, 2.2), 14, 8)
# The CDC put the 2019 to 2020 flu season at 380,000 admissions in 35 million illnesses. The spread,
# 0.2% to 4.6%, is ours: it allows for infections without illness, and for the other two viruses.
_RESPIRATORY_ADMISSION = USUAL_ADMISSION._replace(share=LogitNormal(0.01, 0.8))


@dataclass(frozen=True, kw_only=True)
class Preset:
    label: str
    generation_days: LogNormal
    delay_days: LogNormal
    """The mean incubation period: the least time from infection to a count."""
    delay_sd_days: Fixed
    """Its standard deviation between people."""
    r0: LogNormal
    """For what-ifs without data. A fit estimates its own."""
    waning: Prior | None = None
    immune: Prior | None = None
    admission: Complication = USUAL_ADMISSION
    death: Complication = USUAL_DEATH
    shedding: Shedding = USUAL_SHEDDING
    sources: tuple[str, ...]

    @property
    def latent_share(self) -> LogitNormal:
        """The share of the generation time that passes before a person is infectious.

        Incubation stands in for it, up to a limit, since people often infect before they feel ill.
        """
        share = self.delay_days.median / self.generation_days.median
        return LogitNormal(min(share, _MOST_LATENT_SHARE), 0.4)

    @property
    def priors(self) -> dict[str, Prior]:
        timing = ("generation_days", "latent_share", "delay_days", "delay_sd_days")
        names = (*timing, "waning", "immune")
        return {name: prior for name in names if (prior := getattr(self, name)) is not None}


_VINK = "Vink et al. 2014, doi:10.1093/aje/kwu209"
_LESSLER = "Lessler et al. 2009, doi:10.1016/S1473-3099(09)70069-6"
_SEWAGE = "as github.com/wise-ch/wastewater-influenza-dashboard has it"
_MOSQUITOES = "The model has no mosquitoes: their part is folded into the generation time"
PRESETS = {
    "influenza": Preset(
        label="Influenza",
        generation_days=LogNormal(3.2, 0.2),
        delay_days=LogNormal(1.5, 0.3),
        delay_sd_days=Fixed(0.7),
        r0=LogNormal(1.46, 0.2),
        admission=_RESPIRATORY_ADMISSION,
        death=Complication(LogitNormal(0.0005, 1.2), 10, 7),
        sources=(
            "Generation time 3.2 days: Chan et al., US households in 2021 to 2023, PMC11370535",
            f"Serial interval 2.2 days (H3N2) and 2.8 (2009 H1N1): {_VINK}",
            f"Incubation 1.4 days at the median, 1.9 at the upper quartile (type A): {_LESSLER}",
            "From onset, a median of 2 days to admission (quartiles 1 and 5) and 8 to death (3 and "
            "12): severely ill children in Germany in 2009, PMC3204773",
            "From infection to shedding 2.5 days in the airways (Carrat et al. 2008) and 12 in "
            f"faeces, {_SEWAGE}",
            "R 1.46 in the 2009 pandemic (quartiles 1.30 and 1.70), 1.28 in seasons and 1.80 in "
            "1918: Biggerstaff et al. 2014, doi:10.1186/1471-2334-14-480",
        ),
    ),
    "covid-19": Preset(
        label="COVID-19",
        generation_days=LogNormal(5.2, 0.25),
        delay_days=LogNormal(4.5, 0.2),
        delay_sd_days=Fixed(2.5),
        r0=LogNormal(2.87, 0.3),
        admission=Complication(_RESPIRATORY_ADMISSION.share, 5, 4),
        death=Complication(LogitNormal(0.002, 1.3), 18, 10),
        shedding=Shedding(6.7, 7),
        sources=(
            "Serial interval 5.2 days in 2020: Alene et al. 2021, doi:10.1186/s12879-021-05950-x",
            "Omicron's generation time 3.6 days as realised in households, and 6.8 where nobody is "
            "immune: Manica et al. 2022, doi:10.1016/j.lanepe.2022.100446",
            "Incubation 3.49 days (Omicron BA.1): Xu et al. 2023, doi:10.1186/s12916-023-03070-8",
            "In 2020, incubation about 5 days, and from onset 3 to 9 days to admission and a "
            "median of 13 to 17 to death: Linton et al. 2020, doi:10.3390/jcm9020538",
            f"From onset to shedding 6.7 days: Benefield et al. 2020, {_SEWAGE}",
            "R0 2.87 in 2020 (2.39 to 3.44, with great differences between studies): "
            "Billah et al. 2020, doi:10.1371/journal.pone.0242128",
        ),
    ),
    "rsv": Preset(
        label="RSV",
        generation_days=LogNormal(7.5, 0.2),
        delay_days=LogNormal(4.5, 0.3),
        delay_sd_days=Fixed(1.0),
        r0=LogNormal(3.0, 0.2),
        admission=_RESPIRATORY_ADMISSION,
        death=USUAL_DEATH._replace(share=LogitNormal(0.0003, 1.5)),
        shedding=Shedding(2.1, 2.4),
        sources=(
            f"Serial interval 7.5 days: {_VINK}",
            f"Incubation 4.4 days at the median, 5.1 at the upper quartile: {_LESSLER}",
            "From onset to admission a median of 2.5 to 3.5 days by age (quartiles 1 and 6): a "
            "preprint on 597 infections, authorea.com/users/737290/articles/712372",
            f"From infection to shedding 6.6 days: doi:10.1093/aje/kwab181, {_SEWAGE}",
            "R0 3.0, with a standard deviation of 0.6: Reis and Shaman 2016, "
            "doi:10.1371/journal.pcbi.1005133",
        ),
    ),
    "measles": Preset(
        label="Measles",
        generation_days=LogNormal(11.7, 0.15),
        delay_days=LogNormal(12.5, 0.15),
        delay_sd_days=Fixed(2.7),
        r0=LogNormal(15, 0.35),
        waning=Fixed(0),
        # Measles spreads far more slowly than its R0 allows because most people are immune.
        immune=LogitNormal(0.8, 0.9),
        admission=USUAL_ADMISSION._replace(share=LogitNormal(0.12, 1.0)),
        sources=(
            f"Serial interval 11.7 days: {_VINK}",
            f"Incubation 12.5 days at the median, 14.4 at the upper quartile: {_LESSLER}",
            "R0 often cited as 12 to 18: Guerra et al. 2017, The basic reproduction number (R0) "
            "of measles, Lancet Infectious Diseases",
            "R0 6.2 to 9.5 in Merseyside in 2012: letter in Eurosurveillance 17(31)",
        ),
    ),
    "ebola": Preset(
        label="Ebola",
        generation_days=LogNormal(15.3, 0.2),
        delay_days=LogNormal(11.4, 0.2),
        delay_sd_days=Fixed(7),
        r0=LogNormal(1.83, 0.15),
        waning=Fixed(0),
        immune=Fixed(0),
        admission=Complication(LogitNormal(0.45, 1.0), 5, 3),
        death=Complication(LogitNormal(0.4, 1.0), 8, 5),
        sources=(
            "Serial interval 15.3 days, incubation 11.4 days, 71% of cases fatal, and R0 1.71, "
            "1.83 and 2.02 in three countries (1.44 to 2.26 across their intervals): "
            "WHO Ebola Response Team 2014, PMC4235004",
            "From onset to admission 5.1 days: the same team, doi:10.1056/NEJMc1413884, as the "
            "epiparameter database has it",
        ),
    ),
    "mpox": Preset(
        label="Mpox",
        generation_days=LogNormal(10.5, 0.25),
        delay_days=LogNormal(8.1, 0.2),
        delay_sd_days=Fixed(3.5),
        r0=LogNormal(1.1, 0.1),
        waning=Fixed(0),
        sources=(
            "Serial interval 8.7 days in 2022 and 14.2 before, incubation 8.1 days: "
            "Ponce et al. 2024, doi:10.3201/eid3006.231095",
            "R 0.96 to 1.27 in South Kivu in 2024, and below 1 in the whole country: "
            "Marziano et al. 2024, doi:10.3201/eid3010.240665",
            "R was 2.43 among men who have sex with men (Guzzetta et al. 2022, Emerging Infectious "
            "Diseases 28(10)). For such a group, give that R0, and the group as the population",
        ),
    ),
    "norovirus": Preset(
        label="Norovirus",
        generation_days=LogNormal(2.2, 0.3),
        delay_days=LogNormal(1.2, 0.3),
        delay_sd_days=Fixed(0.6),
        r0=LogNormal(2.75, 0.32),
        waning=LogNormal(1 / (6 * 365), 0.35),
        admission=Complication(LogitNormal(0.004, 1.5), 2, 1.5),
        death=Complication(LogitNormal(0.0001, 2.0), 7, 5),
        sources=(
            "Serial interval 52 hours: Götz et al. 2001, Clinical Infectious Diseases 33:622",
            "Incubation 1.2 days: Lee et al. 2013, doi:10.1186/1471-2334-13-446",
            "Immunity 4.1 to 8.7 years: Simmons et al. 2013, Emerging Infectious Diseases 19(8)",
            "R0 2.75 in outbreaks (quartiles 2.38 and 3.65): Steele et al. 2020, "
            "doi:10.3201/eid2608.191537",
        ),
    ),
    "dengue": Preset(
        label="Dengue",
        generation_days=LogNormal(16, 0.25),
        delay_days=LogNormal(5.9, 0.15),
        delay_sd_days=Fixed(1.8),
        r0=LogNormal(3.44, 0.5),
        sources=(
            "Serial interval 15 to 17 days: Aldstadt et al. 2012, "
            "doi:10.1111/j.1365-3156.2012.03040.x",
            "Incubation 5.9 days (95% from 3 to 10), and 6.5 to 15 days in the mosquito at 30 to "
            "25 °C: Chan and Johansson 2012, doi:10.1371/journal.pone.0050972",
            "R0 of dengue, Zika and chikungunya 3.44 in the tropics and 2.03 in temperate zones, "
            "and very variable: Liu et al. 2020, doi:10.1016/j.envres.2020.109114",
            _MOSQUITOES,
        ),
    ),
    "zika": Preset(
        label="Zika",
        generation_days=LogNormal(16, 0.3),
        delay_days=LogNormal(7, 0.2),
        delay_sd_days=Fixed(3),
        r0=LogNormal(3.0, 0.4),
        waning=Fixed(0),
        sources=(
            "The generation time is dengue's, which the same mosquitoes spread, made wider",
            "Incubation 3 to 14 days: Krow-Lucal et al. 2017, doi:10.3201/eid2305.161715",
            "R0 3.8 (2.4 to 5.6) in Barranquilla: Towers et al. 2016, "
            "doi:10.1016/j.epidem.2016.10.003",
            "R0 1.41 on San Andrés and 4.61 in Girardot: Rojas et al. 2016, "
            "doi:10.2807/1560-7917.ES.2016.21.28.30283",
            _MOSQUITOES,
        ),
    ),
    "pertussis": Preset(
        label="Pertussis",
        generation_days=LogNormal(22.8, 0.2),
        delay_days=LogNormal(8.5, 0.2),
        delay_sd_days=Fixed(3.5),
        r0=LogNormal(10.6, 0.35),
        immune=LogitNormal(0.85, 0.7),
        admission=Complication(LogitNormal(0.003, 1.8), 10, 7),
        death=Complication(LogitNormal(0.0001, 2.2), 18, 10),
        sources=(
            f"Serial interval 22.8 days: {_VINK}",
            "Incubation 5 to 10 days, and up to 3 weeks: US CDC, Pertussis, clinical features",
            "R0 10.6 in Ontario: McGirr et al., doi:10.1371/journal.pone.0083850",
            "92% to 94% immune in England and Wales: Reviews of Infectious Diseases 1989, "
            "doi:10.1093/clinids/11.2.255",
        ),
    ),
    "cholera": Preset(
        label="Cholera",
        generation_days=LogNormal(3.7, 0.3),
        delay_days=LogNormal(1.8, 0.2),
        delay_sd_days=Fixed(1.4),
        r0=LogNormal(1.8, 0.25),
        admission=Complication(LogitNormal(0.05, 1.3), 1, 1),
        death=Complication(LogitNormal(0.002, 1.8), 2, 2),
        sources=(
            "Serial interval 3.7 days (2.9 to 4.7) and R0 1.7 to 2.6 in Denmark in 1853: "
            "Phelps et al. 2017, doi:10.1093/infdis/jix602",
            "Incubation 1.4 days at the median (90% from 0.5 to 4.4): Azman et al. 2013, "
            "doi:10.1016/j.jinf.2012.11.013",
            "R0 from just above 1 to 2.72 in Zimbabwe's provinces: Mukandavire et al. 2011, "
            "doi:10.1073/pnas.1019712108",
            "The model has no water supply: spread through water counts as person to person",
        ),
    ),
}


def preset(pathogen: str) -> Preset:
    found = PRESETS.get(str(pathogen).strip().lower())
    if found is None:
        raise InputError(
            f"There is no preset for {pathogen!r}. Choose from {', '.join(PRESETS)}, "
            "or leave the pathogen out and give its serial interval."
        )
    return found
