"""Bounds on the computing that visitors can ask of one server process."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from epiwhatif.core.errors import InputError
from epiwhatif.store.hosting import Hosting
from epiwhatif.store.people.visitors import Visitor

WINDOW_SECONDS = 3600
WAIT_SECONDS = 120
TASKS_AT_ONCE = 2
ALL_GUESTS = "all guests"


class ComputeLedger:
    """Gives visitors turns, and charges them for the time that each turn takes."""

    def __init__(self, hosting: Hosting) -> None:
        self._hosting = hosting
        self._changed = threading.Condition()
        self._running: Counter[str] = Counter()
        self._spent: Counter[str] = Counter()
        self._charges: deque[tuple[float, Counter[str]]] = deque()
        self._thread = threading.local()

    @contextmanager
    def turn(self, visitor: Visitor) -> Iterator[None]:
        """Owners never wait. A turn inside a turn is part of it."""
        if visitor.is_owner or getattr(self._thread, "has_turn", False):
            yield
            return
        accounts = [visitor.id, ALL_GUESTS] if visitor.role == "guest" else [visitor.id]
        self._start(accounts)
        self._thread.has_turn, started = True, time.monotonic()
        try:
            yield
        finally:
            self._thread.has_turn = False
            self._finish(accounts, round(1000 * (time.monotonic() - started)))

    def _start(self, accounts: list[str]) -> None:
        def is_free() -> bool:
            return all(self._running[account] < TASKS_AT_ONCE for account in accounts)

        with self._changed:
            if not self._changed.wait_for(is_free, WAIT_SECONDS):
                raise InputError("The server is busy. Try again in a minute.")
            while self._charges and self._charges[0][0] < time.monotonic() - WINDOW_SECONDS:
                self._spent -= self._charges.popleft()[1]
            limits = (self._hosting.visitor_compute_seconds, self._hosting.guests_compute_seconds)
            for account, limit, who in zip(accounts, limits, ("You", "Guests"), strict=False):
                if self._spent[account] >= 1000 * limit:
                    raise InputError(
                        f"{who} have used this server's allowance of computing for the past hour. "
                        "Try again later, or run epiwhatif on your own computer."
                    )
            self._running.update(accounts)

    def _finish(self, accounts: list[str], milliseconds: int) -> None:
        with self._changed:
            charge = Counter(dict.fromkeys(accounts, milliseconds))
            self._running -= Counter(accounts)
            self._spent += charge
            self._charges.append((time.monotonic(), charge))
            self._changed.notify_all()
