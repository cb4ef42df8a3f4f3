import io
import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import epiwhatif as ew
from epiwhatif.api.registry import ESTIMATORS
from epiwhatif.outlook.assumed import Outbreak
from epiwhatif.outlook.plans.plan import Plan
from epiwhatif.outlook.results.comparison import compare
from epiwhatif.store import archive
from epiwhatif.store.exports import EXPORTS
from tests.host.scenarios import assert_identical, weekly_table


def edited(data, edit):
    """The same file, with its manifest changed."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        edit(manifest)
        new.writestr("manifest.json", json.dumps(manifest))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return result.getvalue()


def content(manifest):
    return manifest["content"]["SavedScenario"]


def test_a_file_opens_from_a_path_bytes_or_an_upload(scenario, tmp_path):
    data = ew.export_scenario(scenario, tmp_path / "flu.epiwhatif")
    for source in (data, io.BytesIO(data), tmp_path / "flu.epiwhatif"):
        assert_identical(ew.import_scenario(source), scenario)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimators_result_survives_a_file(estimator):
    wave = [3, 8, 22, 55, 120, 190, 205, 150, 90, 46, 20, 9]
    fit = ew.fit(ew.read_cases(weekly_table(wave)), population=3000, estimator=estimator)
    measure = ew.ReduceTransmission(by=0.3, start="2025-03-26")
    outlook = ew.forecast(fit, 2, [measure])
    opened = ew.import_scenario(ew.export_scenario(outlook))
    assert_identical(opened.outlook, outlook)
    assert_identical(ew.forecast(ew.import_fit(ew.export_fit(fit)), 2, [measure]), outlook)


def test_a_whatif_without_data_is_saved_and_exported():
    outbreak = Outbreak(pathogen="influenza", start="2025-01-01", population=1e5)
    whatifs = compare(None, Plan(outbreak=outbreak, days=28))
    opened = ew.import_scenario(ew.export_scenario(ew.forecast(whatifs.fit), whatifs=whatifs))
    assert_identical(opened.whatifs, whatifs)
    assert opened.headline is None and b"No counts were fitted" in EXPORTS["html"].make(opened)


def test_damage_anywhere_is_refused_or_harmless(scenario):
    data, random = ew.export_scenario(scenario), np.random.default_rng(1)
    refused = 0
    for place in [*random.integers(2, len(data), 40), *range(len(data) - 200, len(data), 9)]:
        flipped = data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :]
        for damaged in (flipped, data[:place]):
            try:
                assert_identical(ew.import_scenario(damaged), scenario)
            except ew.InputError as error:
                refused += "damaged" in str(error)
    assert refused > 95


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda m: m.update(format=archive.FORMAT + 1), "newer format"),
        (lambda m: m.update(kind="fit"), "holds a fit"),
        (lambda m: m.update(content={"Popen": {"args": "true"}}), "damaged"),
        (lambda m: m.update(content=[]), "damaged"),
        (lambda m: content(m).update(title=7), "damaged"),
        (lambda m: content(m)["outlook"]["Outlook"]["draws"]["array"].update(dtype="O"), "damaged"),
        (
            lambda m: content(m)["outlook"]["Outlook"]["draws"]["array"].update(shape=[4, 40]),
            "damaged",
        ),
        (
            lambda m: content(m)["outlook"]["Outlook"]["draws"]["array"].update(shape=[10**6] * 2),
            "too large",
        ),
        (lambda m: m.update(padding=" " * 10**7), "too large"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(scenario, edit, reason):
    with pytest.raises(ew.InputError, match=reason):
        ew.import_scenario(edited(ew.export_scenario(scenario), edit))


def test_other_files_are_refused(scenario, tmp_path, monkeypatch):
    for data in (b"", b"date,cases\n", pickle.dumps(scenario.title)):
        with pytest.raises(ew.InputError, match="not an epiwhatif scenario"):
            ew.import_scenario(data)
    with pytest.raises(ew.InputError, match="Cannot open"):
        ew.import_scenario(tmp_path / "absent")
    data = ew.export_scenario(scenario)
    monkeypatch.setattr(archive, "MAX_FILE_MB", 0.01)
    for action in (lambda: ew.import_scenario(data), lambda: ew.save_scenario(scenario)):
        with pytest.raises(ew.InputError, match="too large"):
            action()


def test_arrays_that_would_mislead_a_kernel_are_refused(scenario):
    fit = scenario.outlook.fit
    part = fit.parts[0]
    for change in (
        {"infections": part.infections[:3]},
        {"transmission": part.transmission[:, :0]},
        {"weekday": np.ones((len(part), 2))},
        {"parameters": {**part.parameters, "delay_days": np.full(len(part), -5.0)}},
    ):
        with pytest.raises(ew.InputError, match="damaged"):
            ew.import_fit(ew.export_fit(replace(fit, parts=(replace(part, **change),))))
