"""NeurABM: the importation network, the agent model and the adapter, joined end to end."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.hospital.agents import AgentModel, Course, State
from epiwhatif.hospital.neurabm.carriage import look_back
from epiwhatif.hospital.neurabm.neural import NEVER_SEEN_DAYS, Accuracy, Adapter, ImportationNetwork
from epiwhatif.hospital.neurabm.pathogen_load import PathogenLoad
from epiwhatif.hospital.records.snapshot import Snapshot, tensor
from epiwhatif.hospital.settings import HospitalSettings

HORIZON_DAYS = 14
_MOST_LOG_RATIO = 15.0


class SwabEvidence(NamedTuple):
    """The log-likelihood of each patient-day's tests; 0 where there was none."""

    if_carrier: Tensor
    if_clear: Tensor
    suspicion: Tensor  # The log of the odds ratio that being given such tests implies.

    @property
    def ratio(self) -> Tensor:
        log_ratio = self.if_carrier - self.if_clear + self.suspicion
        return log_ratio.clamp(-_MOST_LOG_RATIO, _MOST_LOG_RATIO).exp()


class Rollout(NamedTuple):
    """A rough forecast for those in hospital on the day before `origin`: (days ahead, patients)."""

    origin: int
    rows: Tensor
    carriage: Tensor
    hazard: Tensor
    ward_hazard: Tensor


class NeurAbm(nn.Module):
    last_carriage: Tensor
    days_away: Tensor

    def __init__(
        self,
        snapshot: Snapshot,
        settings: HospitalSettings,
        agent_model: type[AgentModel] = PathogenLoad,
    ) -> None:
        super().__init__()
        self.snapshot, self.settings = snapshot, settings
        self.informed = settings.method == "informed"
        tests = snapshot.census.tests
        self.tests = tests[tests["row"] >= 0]
        if self.tests["positive"].nunique() < 2:
            raise InputError(
                f"By {snapshot.census.as_of:%d %B %Y}, the tests of patients in hospital did not "
                "include both positive and negative results, so there is nothing to learn from."
            )
        kind, self.kinds = pd.factorize(self.tests["kind"], sort=True)
        self.test_kind, self.test_row = torch.tensor(kind), tensor(self.tests["row"])
        self.test_positive = tensor(self.tests["positive"])
        features = snapshot.features.shape[1]
        self.importation = ImportationNetwork(snapshot.features, settings.seed)
        self.agents = agent_model(snapshot, self.informed)
        self.accuracy = Accuracy(len(self.kinds))
        self.adapter = Adapter(features, settings.seed + 1)
        nobody = torch.zeros(len(snapshot.features), dtype=torch.float64)
        self.register_buffer("last_carriage", nobody)
        self.register_buffer("days_away", nobody + NEVER_SEEN_DAYS)

    def start(self) -> State:
        chances = self.importation(self.snapshot.features, self.last_carriage, self.days_away)
        return self.agents.start(chances)

    def evidence(self) -> SwabEvidence:
        none = torch.zeros_like(self.snapshot.presence)
        if not self.informed:
            return SwabEvidence(none, none, none)
        likelihoods = self.accuracy.likelihoods(self.test_kind, self.test_positive)
        logs = [
            *(each.log() for each in likelihoods),
            self.accuracy.suspicion.value[self.test_kind],
        ]
        return SwabEvidence(*(none.index_add(0, self.test_row, each) for each in logs))

    def simulate(
        self, evidence: SwabEvidence, origins: tuple[int, ...] = (), hindsight: Tensor | None = None
    ) -> tuple[Course, list[Rollout]]:
        """Run through every day, with a rough forecast from each of `origins`.

        Training has no `hindsight`: a test would reach its own prediction through the neighbours.
        """
        hindsight = torch.ones_like(self.snapshot.presence) if hindsight is None else hindsight
        state, ratio, day, courses, rollouts = self.start(), evidence.ratio, 0, [], []
        for stop in (*origins, self.snapshot.census.day_count):
            span = self.snapshot.span(day, stop)
            courses.append(self.agents.run(state, span, ratio[span.rows], hindsight[span.rows]))
            state, day = courses[-1].end, stop
            if stop in origins:
                rollouts.append(self.roll_out(state, stop))
        before, hazard, cleared = (torch.cat([each[i] for each in courses]) for i in range(3))  # type: ignore[misc]
        return Course(before, hazard, cleared, state), rollouts

    def roll_out(self, state: State, origin: int) -> Rollout:
        # One day more than the horizon, since a day's `before` is the end of the day before.
        span = self.snapshot.frozen_span(origin, HORIZON_DAYS + 1)
        rows = self.snapshot.span(origin - 1, origin).rows
        no_news = torch.ones(len(span.rows), dtype=torch.float64)
        course = self.agents.run(state, span, no_news, no_news)
        shape = (HORIZON_DAYS + 1, len(rows))
        hazard = course.hazard.reshape(shape)[:-1].cumsum(dim=0)
        ward, wards = self.snapshot.ward[rows], len(self.snapshot.census.wards)
        total = hazard.new_zeros(HORIZON_DAYS, wards).index_add(1, ward, hazard)
        beds = hazard.new_zeros(wards).index_add(0, ward, self.snapshot.presence[rows])
        carriage = course.before.reshape(shape)[1:]
        return Rollout(origin, rows, carriage, hazard, total[:, ward] / beds[ward].clamp(min=0.5))

    def adapt(self, rollout: Rollout) -> Tensor:
        """The chance of carriage 1 to 14 days on, for a patient who is still in hospital then."""
        snapshot, rows = self.snapshot, rollout.rows
        features = snapshot.features[snapshot.admission[rows]]
        adapted: Tensor = self.adapter(
            rollout.carriage, rollout.hazard, rollout.ward_hazard, snapshot.presence[rows], features
        )
        return adapted

    @torch.no_grad()
    def chance_of_positive(self, carriage: Floats, kinds: pd.Series) -> Floats:
        """The paper takes a result for the truth; the informed model knows that tests err."""
        if not self.informed:
            return carriage
        sensitivities = np.append(self.accuracy.sensitivity, self.screening_sensitivity())
        false = self.accuracy.false_alarm.value.sigmoid().item()
        found = sensitivities[pd.Index(self.kinds).get_indexer(pd.Index(kinds))]
        return np.asarray(carriage * found + (1 - carriage) * false)

    def screening_sensitivity(self) -> float:
        """That of the commonest kind of test."""
        return self.accuracy.sensitivity[self.test_kind.bincount().argmax()].item()

    def describe_tests(self) -> dict[str, float]:
        names = (f"Sensitivity, {kind}" for kind in self.kinds)
        described = dict(zip(names, self.accuracy.sensitivity.tolist(), strict=True))
        described["False-positive rate"] = self.accuracy.false_alarm.value.sigmoid().item()
        return described if self.informed else {}

    @torch.no_grad()
    def link_stays(self, course: Course) -> None:
        """Hand each patient's chance at discharge on to their next admission."""
        admissions = self.snapshot.census.admissions
        self.last_carriage, self.days_away = self.last_seen(
            admissions, course.end.carriage.detach()
        )

    def hindsight(self, course: Course, evidence: SwabEvidence) -> Tensor:
        """What each patient's later results say of each of their days, as a likelihood ratio."""
        acquired = -torch.expm1(-course.hazard)
        chain = (self.snapshot.admission, evidence.ratio, acquired, course.cleared)
        return torch.from_numpy(look_back(*(part.numpy() for part in chain)))

    def last_seen(self, arrivals: pd.DataFrame, carriage: Tensor) -> tuple[Tensor, Tensor]:
        """Each arrival's chance of carriage when last seen (0 if never), and the days since."""
        census = self.snapshot.census
        stays = census.admissions.assign(
            chance=carriage.numpy(), seen=census.admissions["admitted"]
        )
        outside = census.tests[(census.tests["row"] < 0) & census.tests["positive"]]
        swabs = outside.assign(chance=1.0, seen=outside["collected"], left=outside["collected"])
        sightings = pd.concat([stays[stays["last_row"] >= 0], swabs])
        last = (
            pd.merge_asof(
                arrivals[["patient_id", "admitted"]].reset_index().sort_values("admitted"),
                sightings[["patient_id", "seen", "left", "chance"]].sort_values(
                    "seen", kind="stable"
                ),
                left_on="admitted",
                right_on="seen",
                by="patient_id",
                allow_exact_matches=False,
            )
            .set_index("index")
            .loc[arrivals.index]
        )
        away = (last["admitted"] - last["left"]).clip(lower=0)
        away = away.where(away.notna() & self.informed, NEVER_SEEN_DAYS)
        return tensor(last["chance"].fillna(0)), tensor(away)
