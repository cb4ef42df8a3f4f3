"""What differs on Windows, in a container, and under an operator's limits."""

import errno
import os
import stat
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from packaging.requirements import Requirement

import epiwhatif as ew
from benchmarks.platforms import REQUIREMENTS
from epiwhatif.core.writing import write_file
from epiwhatif.store.exports import EXPORTS

KERNEL = """
from epiwhatif.epidemic.compiled import kernel
@kernel
def double(x):
    return 2 * x
assert double(2) == 4
print("compiled" if double.stats.cache_misses else "loaded")
"""


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)


def test_redirected_output_is_utf_8_with_no_control_characters():
    script = """
import pandas as pd
from epiwhatif import cli
from epiwhatif.cli.output import write_table
def app(*_, **__):
    write_table(pd.DataFrame({"place": ["\\u0141\\xf3d\\u017a\\x1b[2J\\x9b"]}), None)
    raise cli.InputError("\\u0141\\xf3d\\u017a\\x1b[2J\\x07")
cli.build_app, cli.BAD_INPUT = lambda: app, 0
cli.main()
"""
    ran = python("-c", script, "read", PYTHONIOENCODING="cp1252")
    assert ran.stdout.decode().splitlines() == ["place", "Łódź [2J "]
    assert ran.stderr.decode().splitlines() == ["error: Łódź [2J "]


def test_characters_that_xml_forbids_spoil_no_export(scenario):
    name, fit = "flu\uffff\x0b", scenario.outlook.fit
    fit = replace(fit, series=replace(fit.series, name=name, place=name))
    odd = replace(scenario, title="A\uffffB", outlook=replace(scenario.outlook, fit=fit))
    files = {ending: export.make(odd) for ending, export in EXPORTS.items()}
    assert "A B" in "".join(ElementTree.fromstring(files["svg"]).itertext())
    assert b"A B" in files["html"] and "\uffff".encode() not in files["html"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_brief_is_written_under_a_limit_on_address_space(scenario, tmp_path):
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30, 6 * 2**30))
import epiwhatif as ew
from epiwhatif.store.exports import EXPORTS
saved = ew.import_scenario(sys.argv[1])
assert EXPORTS["png"].make(saved).startswith(b"\\x89PNG")
print(ew.brief(saved))
"""
    ew.export_scenario(scenario, tmp_path / "saved")
    brief = python("-c", script, tmp_path / "saved", PYTHONIOENCODING="utf-8").stdout.decode()
    assert scenario.title in brief and brief.count('class="band"') >= 4  # Forecast and season.


def test_a_failed_export_leaves_the_earlier_file(scenario, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "earlier"
    path.write_text("last week")
    with monkeypatch.context() as failing:
        failing.setattr(os, "fsync", full_disk)
        for export in (ew.export_scenario, ew.brief, lambda _, to: ew.Plan().save(to)):
            with pytest.raises(OSError, match=r"No space.*earlier"):
                export(scenario, path)
    assert path.read_text() == "last week" and list(tmp_path.iterdir()) == [path]
    path.chmod(0o600)
    write_file(path, "this week")
    assert path.read_text() == "this week" and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_images_kernels_are_compiled_once_for_another_processor(tmp_path):
    (script := tmp_path / "toy.py").write_text(KERNEL)
    built = str(tmp_path / "built")
    python(script, NUMBA_CACHE_DIR=built)
    before = sorted((tmp_path / "built").rglob("*"))
    image = {"EPIWHATIF_BUILT_KERNELS": built, "NUMBA_CACHE_DIR": ""}
    starts = [image, *[image | {"NUMBA_CPU_NAME": "generic"}] * 2]
    assert [python(script, **each).stdout.strip() for each in starts] == [
        b"loaded",
        b"compiled",
        b"loaded",
    ]
    assert sorted((tmp_path / "built").rglob("*")) == before


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (script := tmp_path / "toy.py").write_text(KERNEL)
    (blocked := tmp_path / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python(script, **nowhere).stdout.strip() == b"compiled"


def test_without_torch_only_screening_and_training_refuse(tmp_path):
    script = """
import importlib.machinery as machinery, pkgutil, sys
find = machinery.PathFinder.find_spec
machinery.PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
import epiwhatif as ew, epiwhatif.cli, epiwhatif.ui
from importlib import import_module
for package in (epiwhatif.cli, epiwhatif.ui):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        import_module(module.name)
ew.forecast(ew.fit(ew.read_cases(sys.argv[1])))
for name in ew.__all__:
    try:
        getattr(ew, name)
    except ew.InputError as error:
        print(name, "PyTorch" in str(error))
"""
    counts = pd.DataFrame({"day": range(1, 29), "cases": range(10, 66, 2)})
    counts.to_csv(tmp_path / "cases.csv", index=False)
    refused = python("-c", script, tmp_path / "cases.csv").stdout.decode().splitlines()
    assert sorted(refused) == ["predict_tasks True", "screen_hospital True"]


@pytest.mark.parametrize(
    ("system", "kernel", "version", "accepts"),
    [
        ("linux", "#1 SMP Debian", "3.11", ["2.13.0"]),
        ("win32", "10.0.26100", "3.15", ["2.13.0", "2.16.0"]),
        ("darwin", "Darwin Kernel Version 22.6.0", "3.14", ["2.11.0", "2.13.0"]),
        ("darwin", "Darwin Kernel Version 22.6.0", "3.15", []),
        ("darwin", "Darwin Kernel Version 24.1.0", "3.15", ["2.13.0", "2.16.0"]),
    ],
)
def test_torch_is_required_only_where_it_exists(system, kernel, version, accepts):
    place = {"sys_platform": system, "platform_version": kernel, "python_version": version}
    lines = [line for line in REQUIREMENTS.read_text().splitlines() if line.startswith("torch")]
    asked = [each for each in map(Requirement, lines) if each.marker.evaluate(place)]
    versions = ["2.11.0", "2.13.0", "2.16.0"]
    assert [v for each in asked for v in each.specifier.filter(versions)] == accepts
