import json

import numpy as np
import pandas as pd
import pytest

import epiwhatif as ew
from epiwhatif.api.hub.checks import faults
from epiwhatif.api.hub.config import read_hub
from epiwhatif.api.hub.hubverse import as_date
from epiwhatif.api.hub.targets import change_chances
from tests.places.hubs import REFERENCE, tasks_json

RISING = np.array([16, 10, 21, 29, 44, 60, 92, 130])


@pytest.fixture(scope="module")
def submission(series_of):
    names = {"Alabama": 1, "2": 3, "Atlantis": 2}
    admitted = {n: series_of(RISING * k, signal="admissions") for n, k in names.items()}
    visits = {"Alabama": series_of(RISING / 20, signal="share", unit="%")}
    return ew.hub_submission(
        admitted,
        tasks_json(),
        REFERENCE,
        also=[visits],
        populations={"Alabama": 5e6},
        pathogen="influenza",
        model_id="Ohio_DH-ew",
    )


def test_a_submission_answers_every_target_in_the_hubs_own_terms(submission):
    table = submission.table
    assert submission.file_name == "2025-03-08-Ohio_DH-ew.csv"
    assert table.groupby(["target", "output_type"])["location"].agg(set).to_dict() == {
        ("peak inc flu hosp", "quantile"): {"01", "02"},
        ("peak week inc flu hosp", "pmf"): {"01", "02"},
        ("wk flu hosp rate change", "pmf"): {"01"},
        ("wk inc flu hosp", "quantile"): {"01", "02"},
        ("wk inc flu hosp", "sample"): {"01", "02"},
        ("wk inc flu prop ed visits", "quantile"): {"01"},
    }
    assert {"hub_unknown_places", "hub_needs_populations"} <= {n.code for n in submission.notices}
    last_week = table.query("horizon == -1 and output_type_id == 0.5 and location == '01'")
    assert last_week["value"].tolist() == pytest.approx([130, 0.065], rel=0.15)
    samples = table[table["output_type"] == "sample"].groupby("output_type_id")
    assert samples["location"].nunique().eq(1).all()
    assert samples["horizon"].nunique().eq(4).all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda t: t.replace({"location": {"01": "Alabama"}}), "location Alabama"),
        (lambda t: t.assign(horizon=t["horizon"] + 1), "horizon 3"),
        (lambda t: t[t["output_type_id"] != 0.5], "ids of each quantile"),
        (lambda t: t.assign(value=t["value"] * 0.9), "add up to 1"),
        (lambda t: t.assign(value=t["value"] * 0.9), "whole number"),
        (lambda t: t.assign(value=t["value"] * 100), "from 0 to 1"),
        (lambda t: t.assign(value=t["value"].to_numpy()[::-1]), "must not fall"),
        (lambda t: t[t["output_type_id"] != 7], "samples a task"),
        (lambda t: t[t["output_type"] != "quantile"], "requires the output type"),
        (lambda t: pd.concat([t, t.head(1)], ignore_index=True), "repeated"),
        (lambda t: t.assign(model="ours"), "columns must be"),
    ],
)
def test_the_check_finds_what_a_hub_refuses(submission, spoil, words):
    asked = read_hub(tasks_json()).round_of(as_date(REFERENCE))
    assert words in " ".join(faults(spoil(submission.table), asked))


@pytest.mark.parametrize(
    ("change", "people", "category"),
    [(9, 1e5, 2), (29, 1e7, 2), (30, 1e7, 3), (169, 1e7, 3), (170, 1e7, 4), (-10, 1e5, 0)],
)
def test_rate_changes_follow_the_hubs_limits(change, people, category):
    before = np.array([[200.0]])
    chances = change_chances(before + change, before, [0], people, as_date(REFERENCE))
    assert chances[0].tolist() == np.eye(5)[category].tolist()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"reference_date": "2025-03-15"}, "no round on 2025-03-15.*2025-03-08"),
        ({"pathogen": "covid-19"}, "none suits"),
        ({"place": "Atlantis"}, "knows none of the file's places"),
        ({"model_id": "my team"}, "team-model"),
        ({"hub": b"<html>"}, "not a hub's tasks.json"),
        ({"hub": b'{"rounds": [{}]}'}, "not a hub's tasks.json"),
    ],
)
def test_what_no_hub_would_take_is_refused(series_of, given, words):
    given = {"hub": tasks_json(), "reference_date": REFERENCE, "place": "01"} | given
    with pytest.raises(ew.InputError, match=words):
        ew.hub_submission({given.pop("place"): series_of(RISING)}, **given)


@pytest.mark.shared
@pytest.mark.parametrize(("hub", "pathogen"), [("flusight", "influenza"), ("covid", "covid-19")])
def test_both_hubs_files_load_with_hubdata(command, shared, tmp_path, hub, pathogen):
    hubdata = pytest.importorskip("hubdata")
    config, out = tmp_path / "hub-config", tmp_path / "model-output" / "our-model"
    config.mkdir(), out.mkdir(parents=True)
    (config / "tasks.json").write_bytes((shared / f"hub/{hub}-tasks.json").read_bytes())
    (config / "admin.json").write_text(json.dumps({"file_format": ["csv"]}))
    weeks = pd.date_range(end="2025-12-13", periods=8, freq="7D")
    rows = pd.DataFrame({"date": weeks, "state": "Ohio"})
    rows.assign(admissions=RISING).to_csv(tmp_path / "beds.csv", index=False)
    rows.assign(share_of_ed_visits=RISING / 4000).to_csv(tmp_path / "visits.csv", index=False)
    (tmp_path / "people.csv").write_text("name,population\nOhio,11800000\n")
    status, _, err = command(
        *("forecast", tmp_path / "beds.csv", "--by", "state", "--pathogen", pathogen),
        *("--populations", tmp_path / "people.csv"),
        *("--hubverse", "2025-12-20", "--hub", config / "tasks.json"),
        *("--model-id", "our-model", "--out", out),
    )
    assert status == 0, err
    written = pd.read_csv(out / "2025-12-20-our-model.csv")
    loaded = hubdata.connect_hub(tmp_path).get_dataset().to_table().to_pandas()
    assert loaded["value"].tolist() == pytest.approx(written["value"].tolist())
    assert set(loaded["location"]) == {"39"}
    assert loaded["target"].nunique() == {"flusight": 4, "covid": 1}[hub]
