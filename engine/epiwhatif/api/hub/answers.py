"""The rows that answer one of a hub's questions."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from epiwhatif.api.hub import hubverse
from epiwhatif.api.hub.config import OutputType, Round, Value
from epiwhatif.api.hub.locations import NATION, US_CODES, hub_codes
from epiwhatif.api.hub.targets import CHANGE_LIMITS, CHANGES, HubTarget, change_chances
from epiwhatif.api.places import joint
from epiwhatif.api.places.forecasts import PlaceForecasts
from epiwhatif.api.questions.season import peak_of
from epiwhatif.cases.choices import listed
from epiwhatif.core.arrays import Floats
from epiwhatif.core.errors import InputError
from epiwhatif.core.notice import Notice

USUAL_SAMPLES = 100
# So that nothing is called impossible only because no draw reached it.
LEAST_CHANCE = 1e-4


@dataclass(frozen=True, eq=False)
class HubAnswer:
    question: HubTarget
    result: PlaceForecasts
    asked: Round
    reference: dt.date

    @cached_property
    def _keys(self) -> dict[str, Value]:
        """The columns that are the same in every row."""
        keys: dict[str, Value] = dict(self.question.target.target_keys or {})
        if self.asked.round_id_from_variable:
            keys[self.asked.round_id] = self.reference.isoformat()
        return keys

    @cached_property
    def _free_columns(self) -> dict[str, list[Value]]:
        taken = (*self._keys, "horizon", "target_end_date", "target_date")
        ids = self.question.task.task_ids
        return {name: ids[name].allowed for name in ids if name not in taken and ids[name].allowed}

    @cached_property
    def _place_column(self) -> str:
        """Usually the location, but one country's hub may ask by age."""
        several = [name for name, values in self._free_columns.items() if len(values) > 1]
        if len(several) > 1:
            raise InputError(
                f"The hub asks by {' and '.join(several)} at once, and a file gives one of them."
            )
        return (several or [*self._free_columns, "location"])[0]

    @cached_property
    def _codes(self) -> dict[str, Value]:
        places = {label: each.place for label, each in self.result.places.items()}
        allowed = self._free_columns.get(self._place_column)
        codes = hub_codes(places, allowed or list(places))
        if not codes:
            raise InputError(
                f"The hub knows none of the file's places ({listed(list(places), 3)}). It takes "
                f"{listed(allowed or [], 5)}. Give each place's code in the populations."
            )
        if len(set(codes.values())) < len(codes):
            raise InputError("Two places in the file have one code. Write each place in one way.")
        return codes

    @cached_property
    def _adds_nation(self) -> bool:
        allowed = self._free_columns.get(self._place_column, [])
        has_every_state = set(self._codes.values()) == US_CODES - {NATION}
        return NATION in allowed and has_every_state and self.result.quantity.is_count

    @cached_property
    def _populations(self) -> list[float]:
        people = [self.result.places[label].place.population or np.nan for label in self._codes]
        return people + [sum(people)] * self._adds_nation

    def _draws(self, ends: pd.Index) -> list[Floats]:
        """For each code, in the hub's unit. The same row of each is one joint draw."""
        places = self.result.joint_paths(ends, list(self._codes))
        if self.result.quantity.signal == "share":
            whole = 100 if "percent" in self.question.target.target_units.lower() else 1
            places = [draws * whole / self.result.quantity.ceiling for draws in places]
        return places + [np.sum(places, axis=0)] * self._adds_nation

    def notices(self) -> Iterator[Notice]:
        name, result = self.question.name, self.result
        if unknown := [label for label in result.places if label not in self._codes]:
            text = f"The hub does not know {listed(unknown)}, so the file leaves them out."
            yield Notice(text, "hub_unknown_places", "warning")
        if self._adds_nation:
            yield Notice("US is the sum of the states, from joint draws.", "hub_nation")
        if self.question.kind == "weekly" and self.question.signal not in ("", "admissions"):
            text = f"Check that the values sent as {name} are: {self.question.target.target_name}."
            yield Notice(text, "hub_check_signal")
        if self.question.kind == "weekly" and self.question.signal != result.quantity.signal:
            text = f"Counts read as {result.quantity.noun} are sent as {name}. Check that they are."
            yield Notice(text, "hub_check_signal", "guess")
        if self.question.kind == "peak size" and result.season_weeks:
            first, last = result.season_weeks
            yield Notice(f"The peak is that of the weeks ending {first} to {last}.", "hub_season")
        if self.question.kind == "change" and np.isnan(self._populations).any():
            text = f"{name} needs populations, and is left out for places that have none."
            yield Notice(text, "hub_needs_populations", "warning")
        if self.question.kind == "peak week" and not self._lists_season:
            text = f"{name} is left out: the hub's configuration lists another season's weeks."
            yield Notice(text, "hub_other_season", "warning")

    def tables(self) -> Iterator[pd.DataFrame]:
        kind, outputs = self.question.kind, self.question.task.output_type
        if kind == "change":
            yield self._changes()
        elif kind == "weekly":
            draws = self._draws(hubverse.week_ends(self.reference, self._horizons))
            for name, output in outputs.items():
                yield from self._summaries(name, output, self._horizons, draws)
        elif self.result.season_weeks:
            peaks = [peak_of(draws) for draws in self._draws(self._season)]
            if kind == "peak size":
                for name, output in outputs.items():
                    yield from self._summaries(name, output, None, [s[:, None] for s, _ in peaks])
            elif self._lists_season:
                chances = _never_impossible(np.array([[chance] for _, chance in peaks]))
                yield self._rows("pmf", None, list(self._season.strftime("%Y-%m-%d")), chances)

    @cached_property
    def _season(self) -> pd.DatetimeIndex:
        weeks = self.result.season_weeks
        return pd.date_range(*weeks, freq="7D") if weeks else pd.DatetimeIndex([])

    @cached_property
    def _lists_season(self) -> bool:
        allowed = self.question.task.output_type["pmf"].output_type_id.allowed
        return set(self._season.strftime("%Y-%m-%d")) == set(allowed)

    @cached_property
    def _horizons(self) -> list[int]:
        made = next(iter(self.result.places.values())).quantiles.index
        horizons = self.question.horizons
        ends = hubverse.week_ends(self.reference, horizons)
        # The last rounds of a season may reach past the last date that the hub lists.
        allowed = self.question.task.allowed("target_end_date") or ends.strftime("%Y-%m-%d")
        kept = ends.isin(made) & ends.strftime("%Y-%m-%d").isin(allowed)
        if not kept.any():
            raise InputError(
                "This hub's horizons do not end a whole number of weeks after its reference date, "
                "so its file cannot be written."
            )
        return [horizon for horizon, keep in zip(horizons, kept, strict=True) if keep]

    def _changes(self) -> pd.DataFrame:
        horizons = [h for h in self._horizons if 0 <= h < len(CHANGE_LIMITS)]
        places = self._draws(hubverse.week_ends(self.reference, [-1, *horizons]))
        chances = [
            change_chances(draws[:, 1:], draws[:, :1], horizons, people, self.reference)
            for draws, people in zip(places, self._populations, strict=True)
        ]
        rows = self._rows("pmf", horizons, list(CHANGES), _never_impossible(np.array(chances)))
        return rows[np.repeat(np.isfinite(self._populations), len(horizons) * len(CHANGES))]

    def _summaries(
        self, name: str, output: OutputType, horizons: list[int] | None, places: list[Floats]
    ) -> Iterator[pd.DataFrame]:
        ids: Sequence[object] = output.output_type_id.allowed or (None,)
        whole = self.result.quantity.is_count or output.value.type == "integer"
        if name in ("quantile", "median"):
            levels = [float(level) for level in output.output_type_id.allowed] or [0.5]
            yield self._rows(name, horizons, ids, hubverse.quantile_values(places, levels, whole))
        elif name == "mean":
            means = np.mean(places, axis=1)[..., None]
            is_whole = output.value.type == "integer"
            yield self._rows(name, horizons, ids, means.round() if is_whole else means)
        elif name == "sample" and (rule := output.output_type_id_params):
            count = max(min(USUAL_SAMPLES, rule.max_samples_per_task), rule.min_samples_per_task)
            values = np.array(places)[:, np.arange(count) % joint.DRAWS].swapaxes(1, 2)
            rows = self._rows(name, horizons, range(count), values.round() if whole else values)
            apart = rule.compound_taskid_set or list(self.question.task.task_ids)
            sample = rows.groupby([*apart, "output_type_id"], dropna=False, sort=False).ngroup()
            yield rows.assign(output_type_id=sample + 1)

    def _rows(
        self, output_type: str, horizons: list[int] | None, ids: Sequence[object], values: Floats
    ) -> pd.DataFrame:
        codes = [*self._codes.values(), *[NATION] * self._adds_nation]
        rows = hubverse.output_rows(
            self.reference, self.question.name, output_type, codes, horizons, ids, values
        )
        columns = {name: allowed[0] for name, allowed in self._free_columns.items()} | self._keys
        extra = {**columns, self._place_column: rows["location"]}
        rows = rows.assign(target_date=rows["target_end_date"], **extra)
        own = [name for name, values in self.question.task.task_ids.items() if values.allowed]
        return rows[[*own, "output_type", "output_type_id", "value"]].reindex(
            columns=self.asked.columns
        )


def _never_impossible(chances: Floats) -> Floats:
    """To six places, adding up to 1 along the last axis."""
    raised = chances + LEAST_CHANCE
    shares = (raised / raised.sum(axis=-1, keepdims=True)).round(6)
    likeliest = np.arange(shares.shape[-1]) == shares.argmax(axis=-1)[..., None]
    return np.asarray((shares + likeliest * (1 - shares.sum(axis=-1, keepdims=True))).round(6))
