"""Spreading bags over the cores. Workers are forked, so they share the loaded models."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.bags import Bag
from regen_core.ordering.solvers import load_solver
from regen_core.ordering.solving import Ordering, Search

__all__ = ["order_bags"]

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: list[Callable[[int], Any]] = []  # in a worker, the job of each index: inherited, so never pickled


def order_bags(
    bags: Sequence[Bag], model: LanguageModel, search: Search | None = None, *, jobs: int = 1
) -> Iterator[Ordering]:
    """Yield each bag's ordering, in turn, from `jobs` processes; 0 means one for each core."""
    settings = search or Search()
    load_solver(settings.solver).prepare(model)
    return map_in_order(lambda bag: settings.order(bag, model), bags, jobs)


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    jobs = min(jobs or count_cores(), len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    # Workers leave when this pipe closes, so none outlives an error, an interrupt or a killed parent.
    listen, hold = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        jobs,
        multiprocessing.get_context("fork"),
        _start_worker,
        (lambda index: work(items[index]), listen, hold),
    )
    try:
        futures = [pool.submit(_run, index) for index in range(len(items))][::-1]
        while futures:
            yield futures.pop().result()
        pool.shutdown()
    except BrokenProcessPool:
        raise InputError("A worker was killed, probably for lack of memory.", "Use fewer jobs.") from None
    finally:
        hold.close()
        pool.shutdown()
        listen.close()


def _start_worker(work: Callable[[int], Any], listen: Connection, hold: Connection) -> None:
    _work[:] = [work]
    hold.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, args=(listen,), daemon=True).start()


def _leave_with_parent(listen: Connection) -> None:
    listen.poll(None)
    os._exit(1)


def _run(index: int) -> Any:
    return _work[0](index)
