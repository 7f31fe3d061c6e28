"""Compiling with numba, a cache for the machine code, and a clock that compiled code can read."""

import functools
import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.cpython.unsafe import numbers
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use inside kernels, where an integer of any width is an int to the type checker.
int64 = cast(Callable[[Any], int], np.int64)
uint32 = cast(Callable[[Any], int], np.uint32)
uint64 = cast(Callable[[Any], int], np.uint64)
trailing_zeros = cast(Callable[[Any], int], numbers.trailing_zeros)

MIX = uint64(0x9E3779B97F4A7C15)
"""2 ** 64 over the golden ratio: multiplying by it spreads a number's bits."""


@functools.cache
def cache_folder() -> Path | None:
    """Return the first folder that can hold compiled code, or None if each run has to compile afresh.

    numba's default is beside the source, which fails in a read-only installation. The folder
    is outside REGEN_HOME, so that a new home does not compile again.
    """
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    if chosen and _is_writable(Path(chosen)):
        return Path(chosen)
    personal = platformdirs.user_cache_path("regen") / "numba"
    if _is_writable(personal):
        return personal
    try:
        spare = Path(tempfile.gettempdir(), f"regen-numba-{os.getuid()}")
    except FileNotFoundError:
        return None
    # Loading the cache runs its code, so nobody else may have been able to write there.
    return spare if _is_writable(spare) and _is_private(spare) else None


@functools.cache
def _fingerprint() -> str:
    """numba notices a change to a kernel's own file, but not to the others that are compiled into it."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    status = folder.lstat()
    return not folder.is_symlink() and status.st_uid == os.getuid() and not status.st_mode & 0o022


# Kernels are handed all their arrays, so they need no reference counts. Leaving those out, and the
# wrappers that nothing calls, shortens compiling and speeds up every call from one kernel to another.
_njit: Any = numba.njit
OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, releasing the GIL and caching the result. It cannot allocate."""
    folder = cache_folder()
    config: Any = numba.config
    # numba reads this setting when it decorates. Putting it back leaves other users of numba alone.
    previous, config.CACHE_DIR = config.CACHE_DIR, str(folder / _fingerprint()) if folder else ""
    try:
        return cast(Function, _njit(cache=folder is not None, nogil=True, **OPTIONS)(function))
    finally:
        config.CACHE_DIR = previous


def subkernel(function: Function) -> Function:
    """Compile as `kernel` does a function that only kernels call."""
    return cast(Function, _njit(no_cpython_wrapper=True, **OPTIONS)(function))


@subkernel
def shuffle_bits(state: int) -> int:
    """Return the next of a series of random 64-bit numbers, by Marsaglia's xorshift."""
    state ^= state << uint64(13)
    state ^= state >> uint64(7)
    return state ^ state << uint64(17)


_MONOTONIC = time.CLOCK_MONOTONIC
_clock_gettime: Any = numba.types.ExternalFunction(
    "clock_gettime", numba.types.intc(numba.types.intc, numba.types.voidptr)
)


def now() -> float:
    """Return seconds on the clock that deadlines are set by."""
    return time.clock_gettime(_MONOTONIC)


def is_past(deadline: float) -> bool:
    """`now() > deadline`, in Python or in a kernel."""
    return now() > deadline


@overload(is_past, strict=False, jit_options=OPTIONS | {"_nrt": True})
def _is_past_compiled(deadline: Any) -> Any:
    def read_clock(deadline: float) -> bool:
        timespec = np.empty(2, np.int64)
        _clock_gettime(_MONOTONIC, timespec.ctypes)
        return timespec[0] + 1e-9 * timespec[1] > deadline

    return read_clock
