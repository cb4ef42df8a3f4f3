"""All that decides a network's weights. It is stored in the file beside them."""

import json
import math
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal, Self

from epiwhatif.core.errors import InputError

Task = Literal["exact", "reported"]
"""`exact` is the paper's: every infection of 60 days. `reported` is what analysts have."""
Range = tuple[float, float]
FOLDER_VARIABLE = "EPIWHATIF_DEEPIMC"
"""Names a folder of retrained weights, to use in place of the shipped ones."""


@dataclass(frozen=True, kw_only=True)
class Size:
    layers: int
    hidden: int
    """LSTM units in each direction."""
    dense: tuple[int, ...]
    """The widths of the layers between the LSTMs and the heads."""
    fold: int = 1
    """How many points of the curve an LSTM step reads."""
    dropout: float = 0.0


SIZES = {
    "tiny": Size(layers=2, hidden=8, dense=(32, 32), fold=4),
    "small": Size(layers=2, hidden=16, dense=(64, 64), fold=4),
    "medium": Size(layers=2, hidden=32, dense=(128, 128), fold=4),
    "large": Size(layers=2, hidden=64, dense=(256, 256), fold=4),
    "paper": Size(layers=3, hidden=160, dense=(64,), dropout=0.5),
}


@dataclass(frozen=True, kw_only=True)
class Ranges:
    """The outbreaks that a network learns from, and so the only ones it answers for."""

    population: Range
    recovery_rate: Range
    r0: Range
    contact_rate: Range
    prevalence: Range
    """The share of the population that is infectious at the start."""
    days: Range
    reporting: Range = (1.0, 1.0)

    def __post_init__(self) -> None:
        most = {"population": 1e10, "recovery_rate": 1, "prevalence": 0.5, "reporting": 1}
        for item in fields(self):
            (low, high), limit = getattr(self, item.name), most.get(item.name, 1000)
            if not 0 < low <= high <= limit:
                raise InputError(
                    f"The range of {item.name.replace('_', ' ')} must run from low to high, "
                    f"above 0 and up to {limit:,g}; got {low:g} to {high:g}."
                )
        if self.days[0] < 7 or self.population[0] < 10:
            raise InputError("Training needs at least 7 days and 10 people.")


RANGES: dict[Task, Ranges] = {
    "exact": Ranges(
        population=(5_000, 10_000),
        recovery_rate=(0.071, 0.25),
        r0=(1.1, 5),
        contact_rate=(1, 5),
        prevalence=(0.007, 0.02),
        days=(60, 60),
    ),
    "reported": Ranges(
        population=(50, 10_000_000_000),
        recovery_rate=(1 / 40, 1),
        r0=(0.3, 25),
        contact_rate=(0.05, 100),
        prevalence=(1e-7, 0.05),
        days=(14, 365),
        reporting=(0.0001, 1),
    ),
}


@dataclass(frozen=True, kw_only=True)
class DeepImcRecipe:
    task: Task
    size: Size
    ranges: Ranges
    steps: int
    batch: int
    seed: int = 1

    def __post_init__(self) -> None:
        if not (1 <= self.steps < math.inf and 2 <= self.batch <= 65_536 and self.seed >= 0):
            raise InputError(
                "Training needs at least 1 step, a batch of 2 to 65,536 and a seed from 0 up."
            )
        if self.task == "exact" and self.ranges.days[0] != self.ranges.days[1]:
            raise InputError("The exact task reads curves of one length: give the days twice.")
        if self.task == "exact" and self.ranges.reporting != (1, 1):
            raise InputError("The exact task sees every infection. Use the reported task instead.")

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        size = Size(**values["size"] | {"dense": tuple(values["size"]["dense"])})
        ranges = Ranges(**{name: tuple(ends) for name, ends in values["ranges"].items()})
        return cls(**values | {"size": size, "ranges": ranges})


def shipped_recipe(task: str, size: str | None = None) -> DeepImcRecipe:
    """How the weights in models/ were made, at another size if one is named."""
    recipes = {
        "exact": DeepImcRecipe(
            task="exact", size=SIZES["tiny"], ranges=RANGES["exact"], steps=8000, batch=512
        ),
        "reported": DeepImcRecipe(
            task="reported", size=SIZES["medium"], ranges=RANGES["reported"], steps=9000, batch=256
        ),
    }
    if task not in recipes:
        raise InputError(f"The task must be reported or exact, got {task!r}.")
    if size is not None and size not in SIZES:
        raise InputError(f"There is no size {size!r}. Choose from {', '.join(SIZES)}.")
    return recipes[task] if size is None else replace(recipes[task], size=SIZES[size])
