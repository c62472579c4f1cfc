"""Running independent pieces of array work on the machine's cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from hwml.core.progress import listening
from hwml.core.workers import using

Item = TypeVar("Item")
Value = TypeVar("Value")

_worker = threading.local()
_cores = threading.Lock()  # BLAS has one limit for the process, so one caller at a time sets it.


def in_threads(work: Callable[[Item], Value], items: Sequence[Item]) -> Iterator[Value]:
    """`map(work, items)` in order, on as many threads as BLAS may use, with BLAS on one each.

    So `OMP_NUM_THREADS` and threadpoolctl's limits hold for hwml's own threads too.
    """
    threads = thread_count() if len(items) > 1 else 1
    if threads == 1 or not _cores.acquire(blocking=False):
        yield from map(work, items)
        return

    def quietly(item: Item) -> Value:
        with listening(None), using(None):
            return work(item)

    pool = _pool(threads, os.getpid())
    pending: deque[Future[Value]] = deque()
    try:
        with _blas().limit(limits=1):
            for item in items:
                # The copied context carries NumPy's error state into the thread.
                pending.append(pool.submit(copy_context().run, quietly, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        _cores.release()
        for future in pending:
            future.cancel()


def thread_count() -> int:
    """How many threads `in_threads` would use here."""
    if getattr(_worker, "active", False):
        return 1
    allowed = [library.num_threads for library in _blas().lib_controllers]
    return int(min(allowed, default=os.cpu_count() or 1))


def _blas() -> Any:
    return _libraries("scipy.linalg._fblas" in sys.modules)


@cache
def _libraries(with_scipy: bool) -> Any:
    # Found anew once SciPy has brought a BLAS of its own, which Numba's kernels also call.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "active", True))
