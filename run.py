#!/usr/bin/env python3
"""Sets up .venv if needed, then runs epiwhatif. Needs only Python's standard library.

python3 run.py         start the app
python3 run.py test    run the tests; further arguments go to pytest
python3 run.py ARGS    run `epiwhatif ARGS`
"""

from __future__ import annotations

import hashlib
import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ENGINE = ROOT / "engine" / "epiwhatif"
LEAST_PYTHON = (3, 11)
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PIP_INSTALL = ("-m", "pip", "install", "--disable-pip-version-check", "--quiet")
WITHOUT_KERNELS = ("cli", "jobs", "report", "store", "ui")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def main() -> None:
    if sys.version_info < LEAST_PYTHON:
        sys.exit(f"epiwhatif needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    arguments = sys.argv[1:]
    testing = arguments[:1] == ["test"]
    set_up(testing)
    if testing:
        os.chdir(ROOT)
        os.environ.update(ONE_THREAD)
        hand_over("-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments[1:])
    hand_over("-m", "epiwhatif", *arguments)


def set_up(testing: bool) -> None:
    VENV.mkdir(exist_ok=True)
    # SQLite's is the one file lock in the standard library that works on every system.
    with closing(sqlite3.connect(VENV / "set-up.lock", timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not (PYTHON.exists() and (VENV / "created.done").exists()):
            create_environment()
        project = [ROOT / "requirements.txt", ROOT / "pyproject.toml"]
        when_changed("installed", project, install)
        if testing:
            when_changed("test-tools", project, install_test_tools)
        sources = sorted(ENGINE.rglob("*.py"))
        kernels = [
            path for path in sources if path.relative_to(ENGINE).parts[0] not in WITHOUT_KERNELS
        ]
        when_changed("cleared", project + kernels, clear_kernels)
        when_changed("compiled", project + kernels, compile_kernels)


def when_changed(name: str, files: list[Path], step: Callable[[], bool]) -> None:
    """Runs the step unless it has already succeeded on these files, in this place."""
    content = [os.fsencode(ROOT), *(path.read_bytes() for path in files)]
    digest, stamp = hashlib.sha256(b"\0".join(content)).hexdigest(), VENV / f"{name}.done"
    if not (stamp.exists() and stamp.read_text() == digest) and step():
        stamp.write_text(digest)


def create_environment() -> None:
    for stamp in VENV.glob("*.done"):
        stamp.unlink()
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
        sys.exit("Could not create .venv. On Debian and Ubuntu, install python3-venv first.")
    (VENV / "created.done").touch()


def install() -> bool:
    tell("Installing epiwhatif into .venv. This happens once, and takes a few minutes.")
    if sys.platform == "linux":
        # PyPI's build of torch brings gigabytes of GPU libraries. It is the fallback.
        lines = (ROOT / "requirements.txt").read_text().splitlines()
        torch = [line for line in lines if line.startswith("torch")]
        quickly = ["--no-deps", "--retries=0", "--timeout=10", f"--index-url={TORCH_CPU_INDEX}"]
        subprocess.run([PYTHON, *PIP_INSTALL, *quickly, *torch], capture_output=True)
    return pip_install(str(ROOT))


def install_test_tools() -> bool:
    tell("Installing the test tools.")
    return pip_install(f"{ROOT}[dev]")


def pip_install(project: str) -> bool:
    if subprocess.call([PYTHON, *PIP_INSTALL, "--editable", project], stdout=sys.stderr):
        sys.exit(
            "The installation failed; pip's reason is above. If it could not connect, run this "
            "again to resume. If it found no version of a package, compare this system with those "
            "in README.md. To try another Python, first delete the folder .venv."
        )
    return True


def clear_kernels() -> bool:
    """numba does not notice a change to a kernel that another file calls, so start afresh."""
    for cached in ENGINE.rglob("*.nb[ic]"):
        cached.unlink()
    return True


def compile_kernels() -> bool:
    # pip compiles no bytecode for an editable project, and commands start slowly without it.
    keeping_bytecode = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    warm_up = [str(PYTHON), "-m", "epiwhatif", "warm-up"]
    return subprocess.call(warm_up, stdout=sys.stderr, env=keeping_bytecode) == 0


def hand_over(*arguments: str) -> None:
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # Windows cannot replace a process.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
