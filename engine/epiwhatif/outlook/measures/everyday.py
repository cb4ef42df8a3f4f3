"""Cuts in one setting or for one group, by their everyday names."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from epiwhatif.core.errors import InputError
from epiwhatif.core.words import percent_words
from epiwhatif.outlook.described import Effect, Setting
from epiwhatif.outlook.measures.transmission import ReduceTransmission


@dataclass(frozen=True, kw_only=True)
class _InOneSetting(ReduceTransmission):
    opening: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.setting != (own := self.default("setting")):
            raise InputError(f"“{self.title}” acts in the setting {own}. Leave setting out.")

    def sentence(self) -> str:
        cut = f"contact at {self.setting} is cut by {percent_words(self.by)}"
        return f"{self.opening}: {cut} {self.phases}."


@dataclass(frozen=True, kw_only=True)
class CloseSchools(_InOneSetting):
    """Contacts at school fall by a share, by default all of them.

    Parameters
    ----------
    by
        The share. One value, or a pair (low, high) where it is uncertain.
    start, end, taken, groups, ramp_days, fade_days
        As for `ReduceTransmission`.
    """

    kind = "close-schools"
    title = "Close schools"
    opening = "Schools close"
    usual_days: ClassVar[int] = 28

    setting: str | None = "school"
    by: Annotated[Effect, Setting("Cut in contacts at school", "share", 1)] = 1


@dataclass(frozen=True, kw_only=True)
class SchoolHolidays(CloseSchools):
    """As `CloseSchools`, for a break that is in the calendar."""

    kind = "school-holidays"
    title = "School holidays"
    opening = "Schools are on holiday"
    usual_days = 14


@dataclass(frozen=True, kw_only=True)
class WorkFromHome(_InOneSetting):
    """Contacts at work fall by a share.

    Parameters
    ----------
    by
        The share. One value, or a pair (low, high) where it is uncertain.
    start, end, taken, groups, ramp_days, fade_days
        As for `ReduceTransmission`.
    """

    kind = "work-from-home"
    title = "Work from home"
    opening = "People work from home"

    setting: str | None = "work"
    by: Annotated[Effect, Setting("Cut in contacts at work", "share", 1)] = 0.4


@dataclass(frozen=True, kw_only=True)
class Shield(ReduceTransmission):
    """The contacts of `groups`, by default the over-65s, fall by a share outside the home.

    Parameters
    ----------
    by
        The share. One value, or a pair (low, high) where it is uncertain.
    start, end, taken, groups, ramp_days, fade_days
        As for `ReduceTransmission`.
    """

    kind = "shield"
    title = "Shield older people"
    aims_at_oldest = True

    by: Annotated[Effect, Setting("Cut in their contacts", "share", 1)] = 0.5

    def acts_in(self, setting: str) -> bool:
        return super().acts_in(setting) if self.setting else setting != "home"

    def sentence(self) -> str:
        who = "People shield" if self.groups else "Older people shield"
        where = " outside the home" * (self.setting is None)
        return f"{who}: contact{where} is cut by {percent_words(self.by)} {self.phases}."
