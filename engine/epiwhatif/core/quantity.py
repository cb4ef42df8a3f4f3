"""What a series measures, and what follows from that."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

Signal = Literal["cases", "admissions", "deaths", "rate", "share", "wastewater"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)
_COUNTED = ("cases", "admissions", "deaths")
_PER = {"per 1,000": 1e3, "per 10,000": 1e4, "per 100,000": 1e5, "per million": 1e6}
_NOUNS = {"rate": "the rate", "share": "the share", "wastewater": "the concentration"}


@dataclass(frozen=True)
class Quantity:
    """A signal in the file's own unit. Ask it, rather than comparing signals' names."""

    signal: Signal = "cases"
    unit: str = ""
    """As the file has it, such as "%" or "per 100,000". A share with no unit is out of 1."""
    prevalence: bool = False

    @property
    def is_count(self) -> bool:
        """Whole people, with the noise of counting, who may be added across places."""
        return self.signal in _COUNTED

    @property
    def adds_over_time(self) -> bool:
        """Whether a longer period's value is the sum of its parts."""
        return self.is_count and not self.prevalence

    @property
    def is_fraction(self) -> bool:
        """A share out of 1. Files keep it so, and words and charts give it in percent."""
        return self.signal == "share" and self.unit != "%"

    @property
    def per_people(self) -> float:
        """The people that a rate is per. Publishers who do not say mean 100,000."""
        return _PER.get(self.unit.removeprefix("admissions "), 1e5)

    @property
    def event(self) -> Signal:
        """The signal whose delay from infection it has: a rate may be one of admissions."""
        return "admissions" if self.unit.startswith("admissions ") else self.signal

    def of_admissions(self) -> "Quantity":
        """The same, once it is known that new cases or a rate count admissions."""
        if self.event == "rate":
            return replace(self, unit=f"admissions {self.unit or 'per 100,000'}")
        return replace(self, signal="admissions") if self == Quantity("cases") else self

    @property
    def ceiling(self) -> float:
        """The most that one value can be."""
        if self.signal != "share":
            return math.inf
        return 1.0 if self.is_fraction else 100.0

    @property
    def noun(self) -> str:
        """For the middle of a sentence."""
        if self.prevalence:
            return "people ill"
        return _NOUNS.get(self.signal, self.signal)
