"""Writes this format's fixture: `python -m tests.host.stores.make`. Its data is simulated.

Run it once for each format. A fixture that has been released is never made again.
"""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import epiwhatif as ew
from epiwhatif.outlook.assumed import Outbreak, assumed_fit
from epiwhatif.outlook.plans.plan import Plan, Scenario
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.report.documents.hindsight import analysis_of
from epiwhatif.report.documents.saved import as_scenario
from epiwhatif.store.archive import FORMAT
from epiwhatif.store.people.visitors import OWNER
from epiwhatif.store.work.analyses import save_analysis
from tests.host.scenarios import small_scenario

FOLDER = Path(__file__).parent
DRAWS = 12


def numbers(saved):
    outcomes = saved.whatifs.outcomes
    return {
        "title": saved.title,
        "headline": str(saved.headline),
        "population": saved.outlook.fit.settings.population,
        "draws": saved.outlook.draws.sum(axis=1).tolist(),
        "cases": {outcome.name: outcome.figures["cases"].median for outcome in outcomes},
    }


def without_data():
    outbreak = Outbreak(pathogen="influenza", start=1, population=50_000)
    fit = assumed_fit(outbreak)
    fit = replace(fit, parts=(fit.parts[0].take(list(range(DRAWS))),))
    measures = [ew.Vaccinate(doses_per_day=500, start=2), ew.Variant(by=0.5, start=3)]
    plan = Plan(outbreak=outbreak, days=14, scenarios=[Scenario(name="Both", measures=measures)])
    return as_scenario(ew.forecast(fit, 7), "No data", compare(fit, plan))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EPIWHATIF_HOME=home, EPIWHATIF_DATABASE_URL="")
        scenarios = [small_scenario(DRAWS), without_data()]
        expected = {ew.save_scenario(saved): numbers(saved) for saved in scenarios}
        save_analysis(OWNER, analysis_of(scenarios[0]))
        shutil.copyfile(Path(home, "epiwhatif.db"), FOLDER / f"format-{FORMAT}.db")
    (FOLDER / f"format-{FORMAT}.json").write_text(json.dumps(expected) + "\n")
