"""Run many fits: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, runtime_checkable

from epiwhatif.core.errors import InputError

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called with the number done and the number in all. It may raise, to stop the batch."""
CONNECT_SECONDS = 10


@runtime_checkable
class Resumable(Protocol):
    """Progress that also keeps results, so that a batch that is run again goes on after them."""

    def __call__(self, done: int, total: int) -> None: ...

    def begin(self, total: int) -> list[Any]:
        """The first results of this batch, as far as they were kept."""

    def keep(self, results: Sequence[Any]) -> None:
        """Called with all the results so far, after each."""


def run_batch(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    *,
    dask: str | None = None,
    progress: Progress | None = None,
) -> list[T]:
    """`function(*task)` for each task, in order. `dask` is a scheduler's address, or "local"."""
    from joblib import Parallel, delayed

    keeper = progress if isinstance(progress, Resumable) else None
    results: list[T] = keeper.begin(len(tasks)) if keeper else []
    with _threads() if dask is None else _cluster(dask):
        run = Parallel(n_jobs=-1, return_as="generator")
        for result in run(delayed(function)(*task) for task in tasks[len(results) :]):
            results.append(result)
            if keeper:
                keeper.keep(results)
            if progress:
                progress(len(results), len(tasks))
    return results


@contextmanager
def _threads() -> Iterator[None]:
    """The kernels release the GIL, and threads need not import and load everything again."""
    from joblib import parallel_config
    from threadpoolctl import threadpool_limits

    with parallel_config(backend="threading"), threadpool_limits(1, user_api="blas"):
        yield


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('Dask is not installed. Run: pip install "epiwhatif[dask]"') from error
    try:
        client = (
            Client(host="127.0.0.1", dashboard_address=None, n_workers=1)
            if address == "local"
            else Client(address, timeout=CONNECT_SECONDS)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Give an address such as tcp://HOST:8786."
        ) from error
    with client, parallel_config(backend="dask"):
        yield
