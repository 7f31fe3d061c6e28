"""How far long work has got. The work counts, and whoever runs it may watch, or stop it at its next count."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class Meter:
    """`total` is 0 for a step of unknown length. Once `stop` is set, the work's next count raises it."""

    step: str = ""
    done: int = 0
    total: int = 0
    stop: Exception | None = None

    def reading(self) -> dict[str, Any]:
        return {"step": self.step, "done": self.done, "total": self.total} if self.step else {}


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[Meter]:
    outer = _meter.set(meter := Meter())
    try:
        yield meter
    finally:
        _meter.reset(outer)


def begin_step(step: str, total: int = 0) -> None:
    if meter := _meter.get():
        meter.step, meter.done, meter.total = step, 0, total
        advance(0)


def advance(count: int = 1) -> None:
    if meter := _meter.get():
        meter.done += count
        if meter.stop:
            raise meter.stop


def counting(things: Iterable[T]) -> Iterator[T]:
    for thing in things:
        yield thing
        advance()
