"""Times `regen demo` from an empty home and an empty cache of compiled code, and then a second run.

Run as `python -m benchmarks.cold_start`.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_RUN_SECONDS = 120
COMPILE = "from regen_core.ordering.exact import warm_up; warm_up()"


def time_compiling(cache: Path) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", COMPILE], env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}, check=True
    )
    return time.perf_counter() - started


def time_demo(folder: Path) -> float:
    """Return the seconds until the demo prints its link."""
    env = {
        name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "CELERY_BROKER_URL")
    }
    env |= {"REGEN_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-m", "evaluation.cli", "demo", "--port=0"]
    started = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            if not any(line.startswith("Judge URL") for line in demo.stdout or ()):
                raise SystemExit("The demo did not start.")
            return time.perf_counter() - started
        finally:
            demo.send_signal(signal.SIGTERM)
            demo.communicate()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiling, loading = time_compiling(folder / "alone"), time_compiling(folder / "alone")
        first, second = time_demo(folder), time_demo(folder)
    print(f"Starting the solver: {compiling:.1f} s the first time, then {loading:.1f} s")
    print(f"regen demo: {first:.1f} s the first time, then {second:.1f} s")
    if first > FIRST_RUN_SECONDS:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
