"""Fits and scenarios as files that another installation opens."""

import os
from pathlib import Path
from typing import IO

from epiwhatif.core.errors import InputError
from epiwhatif.core.fit import Fit
from epiwhatif.core.outlook import Outlook
from epiwhatif.core.writing import write_file
from epiwhatif.outlook.results.comparison import Comparison
from epiwhatif.report.documents.saved import SavedScenario, as_scenario
from epiwhatif.store.archive import MAX_FILE_MB, damaged, pack, unpack
from epiwhatif.store.shapes import fit_is_sound, scenario_is_sound

Location = str | os.PathLike[str]
Source = Location | bytes | IO[bytes]


def export_fit(fit: Fit, path: Location | None = None) -> bytes:
    """Pack a fit as a file, which `import_fit` and `epiwhatif transfer` read.

    Parameters
    ----------
    fit
        From `fit`.
    path
        Where to write it, if anywhere.

    Returns
    -------
    bytes
        The file's content.
    """
    if not isinstance(fit, Fit):
        raise InputError("export_fit takes a Fit: pass your series to fit first.")
    return _written(pack("fit", fit), path)


def import_fit(source: Source) -> Fit:
    """Read a file that `export_fit` wrote, in this version or an earlier one.

    Parameters
    ----------
    source
        Its path or its content.

    Returns
    -------
    Fit
        With the draws that were saved.
    """
    fit = unpack("fit", _bytes(source), check_types=True)
    if not (isinstance(fit, Fit) and fit_is_sound(fit)):
        raise damaged("fit")
    return fit


def export_scenario(
    outlook: Outlook | SavedScenario,
    path: Location | None = None,
    title: str | None = None,
    whatifs: Comparison | None = None,
) -> bytes:
    """Pack a whole scenario as a file, which any installation can open.

    Parameters
    ----------
    outlook
        From `forecast`, or a scenario that was loaded.
    path
        Where to write it, if anywhere.
    title
        By default, one made from what is counted, where and until when.
    whatifs
        From `compare`, on the same fit.

    Returns
    -------
    bytes
        The file's content.
    """
    return _written(pack("scenario", as_scenario(outlook, title, whatifs)), path)


def import_scenario(source: Source) -> SavedScenario:
    """Read a file that `export_scenario` wrote, in this version or an earlier one.

    Parameters
    ----------
    source
        Its path or its content.

    Returns
    -------
    SavedScenario
        Not yet in the store: pass it to `save_scenario`.
    """
    scenario = unpack("scenario", _bytes(source), check_types=True)
    if not (isinstance(scenario, SavedScenario) and scenario_is_sound(scenario)):
        raise damaged("scenario")
    return as_scenario(scenario)


def _written(data: bytes, path: Location | None) -> bytes:
    if path is not None:
        write_file(path, data)
    return data


def _bytes(source: Source) -> bytes:
    """One byte past the limit is enough to refuse a file."""
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | os.PathLike):
        source.seek(0)
        return source.read(MAX_FILE_MB * 2**20 + 1)
    try:
        with Path(source).open("rb") as file:
            return _bytes(file)
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror}.") from error
