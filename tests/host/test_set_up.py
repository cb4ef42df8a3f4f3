import re
import socket
import sys

import pytest

import run
from epiwhatif.ui.shell.server import _options


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """run.py in a toy checkout. It lists the commands that it would run, and runs none."""
    engine, venv, commands = tmp_path / "engine", tmp_path / ".venv", []
    for name in (
        "pyproject.toml",
        "requirements.txt",
        "engine/epidemic/kernel.py",
        "engine/ui/page.py",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("torch==1\n")

    def call(command, **_):
        commands.append(command[2])
        (venv / "python").touch()
        return 0

    places = {"ROOT": tmp_path, "ENGINE": engine, "VENV": venv, "PYTHON": venv / "python"}
    for name, place in places.items():
        monkeypatch.setattr(run, name, place)
    monkeypatch.setattr(run.subprocess, "call", call)
    monkeypatch.setattr(run.subprocess, "run", lambda *_, **__: None)

    def set_up(testing=False):
        commands.clear()
        run.set_up(testing)
        return commands

    return set_up


def test_set_up_repeats_only_what_a_change_needs(checkout, tmp_path):
    assert checkout() == ["venv", "pip", "epiwhatif"]
    assert checkout(testing=True) == ["pip"]
    (stale := tmp_path / "engine" / "epidemic" / "kernel.nbi").touch()
    (tmp_path / "engine" / "ui" / "page.py").write_text("changed")
    assert checkout(testing=True) == [] and stale.exists()
    (tmp_path / "engine" / "epidemic" / "kernel.py").write_text("changed")
    assert checkout() == ["epiwhatif"] and not stale.exists()
    (tmp_path / "requirements.txt").write_text("changed")
    assert checkout() == ["pip", "epiwhatif"]


def test_a_failed_installation_is_tried_again(checkout, tmp_path, monkeypatch):
    checkout()
    (tmp_path / "requirements.txt").write_text("changed")
    with monkeypatch.context() as failing, pytest.raises(SystemExit, match="installation failed"):
        failing.setattr(run.subprocess, "call", lambda *_, **__: 1)
        checkout()
    assert checkout() == ["pip", "epiwhatif"]


def test_set_up_keeps_bytecode_where_later_runs_may_write_none(tmp_path, monkeypatch):
    (tmp_path / "epiwhatif.py").write_text("import library")
    (tmp_path / "library.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    assert run.compile_kernels()
    assert list(tmp_path.glob("__pycache__/library.*.pyc"))


def test_a_port_in_use_gets_a_plain_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = command("serve", "--port", taken.getsockname()[1])
    assert status == 2 and "Try another --port" in error


def test_only_known_host_names_are_answered(monkeypatch):
    assert set(_options("127.0.0.1", 1)["server.allowedHosts"]) == {"localhost", "127.0.0.1", "::1"}
    monkeypatch.setenv("EPIWHATIF_PUBLIC_URL", "https://example.org/forecasts/")
    options = _options("0.0.0.0", 1)
    assert "example.org" in options["server.allowedHosts"]
    assert options["server.baseUrlPath"] == "/forecasts"


def test_compose_overrides_none_of_the_operators_settings():
    """Its `environment` beats the file .env, so each entry must defer to that file."""
    entries = re.findall(r"(EPIWHATIF_\w+): (.*)", (run.ROOT / "compose.yaml").read_text())
    assert entries and all(value.startswith(f"${{{name}:-") for name, value in entries)
