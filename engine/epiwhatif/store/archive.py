"""The saved format: a zip of manifest.json and one member for each array. Nothing in it is code.

An array's bytes are regrouped by significance and then compressed, which loses nothing.
"""

import io
import json
import math
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from epiwhatif.core.errors import InputError
from epiwhatif.core.version import __version__
from epiwhatif.store.upgrades import FORMAT
from epiwhatif.store.values import decode, encode

MAX_FILE_MB = 200
MAX_UNPACKED_MB = 1000
_MAX_MANIFEST_BYTES = 8 * 2**20
# These hold thousands of series, and never come from outside.
_LARGE_KINDS, _MAX_LARGE_MANIFEST_BYTES = ("report", "report week", "request"), 128 * 2**20
_MANIFEST = "manifest.json"


def pack(kind: str, content: object) -> bytes:
    members: dict[str, bytes] = {}
    # By identity, as an outlook and its what-ifs share one fit. Holding each array keeps its id.
    seen: dict[int, tuple[str, NDArray[Any]]] = {}

    def put_array(array: NDArray[Any]) -> dict[str, Any]:
        name, _ = seen.setdefault(id(array), (f"arrays/{len(seen)}", array))
        if name not in members:
            planes = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T.copy()
            members[name] = pa.compress(pa.py_buffer(planes), "zstd", asbytes=True)
        return {"member": name, "dtype": array.dtype.str, "shape": array.shape}

    header = {"kind": kind, "format": FORMAT, "version": __version__}
    manifest = json.dumps({**header, "content": encode(content, put_array)}).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    # What could not be opened again must not be acknowledged as saved.
    _check_size(kind, file.tell(), len(manifest), sum(array.nbytes for _, array in seen.values()))
    return file.getvalue()


def unpack(kind: str, data: bytes, check_types: bool = False) -> Any:
    """`check_types` is for bytes that did not come from our own store."""
    _check_size(kind, file_bytes=len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _Unpacker(kind, archive).content(check_types)
    except InputError:
        raise
    except Exception as error:  # zip, zstd, JSON and numpy each have their own.
        if not data.startswith(b"PK"):
            raise InputError(f"This is not an epiwhatif {kind} file.") from error
        raise damaged(kind) from error


def damaged(kind: str) -> InputError:
    return InputError(
        f"This {kind} file is damaged, or was not made by epiwhatif. Ask for a fresh copy."
    )


class _Unpacker:
    def __init__(self, kind: str, archive: zipfile.ZipFile) -> None:
        self.kind, self.archive, self.unpacked_bytes = kind, archive, 0
        self.arrays: dict[str, NDArray[Any]] = {}

    def content(self, check_types: bool) -> Any:
        _check_size(self.kind, manifest_bytes=self.archive.getinfo(_MANIFEST).file_size)
        with self.archive.open(_MANIFEST) as member:
            manifest = json.loads(member.read(_manifest_limit(self.kind) + 1))
        if manifest["format"] > FORMAT:
            raise InputError(
                f"This {self.kind} has a newer format ({manifest['format']}) than this version of "
                f"epiwhatif opens ({FORMAT}). Upgrade epiwhatif to open it."
            )
        if manifest["kind"] != self.kind:
            raise InputError(f"This file holds a {manifest['kind']:.20}, not a {self.kind}.")
        return decode(manifest["content"], self._array, manifest["format"], check_types)

    def _array(self, entry: dict[str, Any]) -> NDArray[Any]:
        if entry["member"] not in self.arrays:
            self.arrays[entry["member"]] = self._read_array(entry)
        return self.arrays[entry["member"]]

    def _read_array(self, entry: dict[str, Any]) -> NDArray[Any]:
        dtype, shape = np.dtype(entry["dtype"]), [int(length) for length in entry["shape"]]
        member = self.archive.getinfo(entry["member"])
        if dtype.kind not in "biufM" or min(shape, default=0) < 0 or member.compress_type:
            raise damaged(self.kind)
        size = math.prod(shape) * dtype.itemsize
        self.unpacked_bytes += size
        _check_size(self.kind, unpacked_bytes=self.unpacked_bytes)
        planes = np.frombuffer(pa.decompress(self.archive.read(member), size, "zstd"), np.uint8)
        return np.reshape(planes.reshape(dtype.itemsize, -1).T.copy().view(dtype), shape)


def _manifest_limit(kind: str) -> int:
    return _MAX_LARGE_MANIFEST_BYTES if kind in _LARGE_KINDS else _MAX_MANIFEST_BYTES


def _check_size(
    kind: str, file_bytes: int = 0, manifest_bytes: int = 0, unpacked_bytes: int = 0
) -> None:
    if (
        file_bytes > MAX_FILE_MB * 2**20
        or manifest_bytes > _manifest_limit(kind)
        or unpacked_bytes > MAX_UNPACKED_MB * 2**20
    ):
        raise InputError(
            f"This {kind} is too large: the limit is {MAX_FILE_MB} MB as a file and "
            f"{MAX_UNPACKED_MB:,} MB unpacked. Use a shorter horizon or fewer what-ifs."
        )
