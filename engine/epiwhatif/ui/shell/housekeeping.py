"""Frees what visitors have left behind, in memory and in the store."""

import ctypes
import gc
import itertools
import logging
import platform
import time
from contextlib import suppress
from typing import Any

from streamlit import runtime

from epiwhatif.core.errors import InputError
from epiwhatif.store.database import transaction
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.space import delete_expired
from epiwhatif.ui.shell.memory import RESULTS, UPLOADS

_ROUND_SECONDS, _ROUNDS_BETWEEN_WIPES = 10, 60


def keep_house() -> None:
    """Never returns."""
    most_bytes = Hosting.from_environment().memory_mb * 2**20
    glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
    gc.freeze()  # The libraries' own objects are most of what a collection would walk.
    for round_ in itertools.count():
        if round_ % _ROUNDS_BETWEEN_WIPES == 0:
            with suppress(InputError), transaction(write=True) as connection:
                delete_expired(connection)
        time.sleep(_ROUND_SECONDS)
        RESULTS.sweep(most_bytes)
        UPLOADS.sweep(most_bytes)
        drop_closed_sessions()
        gc.collect()
        if glibc:
            glibc.malloc_trim(0)  # It would keep each thread's highest use for ever.


def drop_closed_sessions() -> None:
    """Streamlit drops an expired session, with its uploads, only when another one closes.

    It has no public way to ask. If these names change, the rest of the housekeeping must go on.
    """
    try:
        sessions: Any = runtime.get_instance()._session_mgr
        with sessions._storage_lock:
            sessions._session_storage._cache.expire()
    except AttributeError as error:
        logging.getLogger(__name__).warning("Closed sessions are staying in memory: %s", error)
