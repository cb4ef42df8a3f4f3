"""The two objectives: the likelihood of imperfect tests, and the paper's cross-entropy."""

import torch
from torch import Tensor

from epiwhatif.hospital.agents import Course
from epiwhatif.hospital.neurabm.model import HORIZON_DAYS, NeurAbm, Rollout, SwabEvidence
from epiwhatif.hospital.records.snapshot import tensor

_SUREST = 1e-9


class Objective:
    """Losses are sums over observations, so that they weigh rightly against the priors."""

    def __init__(self, model: NeurAbm) -> None:
        self.model, census = model, model.snapshot.census
        self.tested = tensor(model.tests["row"].drop_duplicates())
        self.day = tensor(census.days["day"])
        first_positive = model.tests[model.tests["positive"]].groupby("admission")["row"].min()
        self.labels = tensor(census.days["admission"].map(first_positive) <= census.days.index)
        self.observations = len(self.tested)

    def past(self, course: Course, evidence: SwabEvidence) -> Tensor:
        return self._loss(course.before, torch.arange(len(self.day)), evidence)

    def future(self, rollout: Rollout, evidence: SwabEvidence) -> Tensor:
        """A forecast against what was then seen of the patients who stayed."""
        snapshot = self.model.snapshot
        past_last = min(rollout.origin + HORIZON_DAYS + 1, snapshot.census.day_count)
        rows = snapshot.span(rollout.origin + 1, past_last).rows
        column = torch.full((len(snapshot.features),), -1)
        column[snapshot.admission[rollout.rows]] = torch.arange(len(rollout.rows))
        rows = rows[column[snapshot.admission[rows]] >= 0]
        if self.model.informed:
            # Only the next test: whether there is another depends on its result.
            rows = rows[torch.isin(rows, self.tested)]
            rows = rows[~tensor(snapshot.census.days["admission"].iloc[rows.numpy()].duplicated())]
        ahead = self.day[rows] - rollout.origin - 1
        chance = self.model.adapt(rollout)[ahead, column[snapshot.admission[rows]]]
        return self._loss(chance, rows, evidence)

    def _loss(self, chance: Tensor, rows: Tensor, evidence: SwabEvidence) -> Tensor:
        chance = chance.clamp(_SUREST, 1 - _SUREST)
        if not self.model.informed:
            return weighted_cross_entropy(chance, self.labels[rows])
        tested = evidence.if_clear[rows] < 0
        chance, rows = chance[tested], rows[tested]
        as_carrier = chance.log() + evidence.if_carrier[rows]
        return -torch.logaddexp(as_carrier, torch.log1p(-chance) + evidence.if_clear[rows]).sum()


def weighted_cross_entropy(chance: Tensor, label: Tensor) -> Tensor:
    """Positives and negatives weigh the same in all, which is what inflates the probabilities."""
    share = label.double().sum() / max(len(label), 1)
    return -torch.where(label, (1 - share) * chance.log(), share * torch.log1p(-chance)).sum()
