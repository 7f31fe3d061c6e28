"""The process that solves: a line of JSON in, a line of JSON out. It needs no Django.

It keeps its models loaded, and ends when its input closes or has been quiet for a while.
"""

import json
import os
import select
import shutil
import sys
import tempfile
from functools import lru_cache
from typing import Any

from regen_core.errors import InputError
from regen_core.lm import load_model
from regen_core.ordering import Bag, Search

IDLE_SECONDS = 300
MODELS_KEPT = 6

_load_model = lru_cache(MODELS_KEPT)(load_model)


def answer(path: str, typed: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    search, model = Search(**options), _load_model(path)
    bag = Bag.from_text(typed["bag"], model)
    for phrase in typed["phrases"]:
        bag = bag.with_phrase(model.tokenise(phrase))
    found = search.order(bag.with_ends(model.tokenise(typed["first"]), model.tokenise(typed["last"])), model)
    return {
        "orders": [{"text": bag.show(each.words), "log10prob": each.log10prob} for each in found.nbest],
        "optimal": found.optimal,
        "gap": found.gap,
        "milliseconds": 1000 * found.seconds,
        "note": found.note,
        "typed_log10prob": model.score(bag.words),
        "unknown": [word for word in bag.words if model.key(word) not in model],
    }


def serve() -> None:
    # Anything that a solver prints goes to the log, and not among the answers.
    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)
        while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
            try:
                reply = answer(**json.loads(line))
            except InputError as error:
                reply = {"error": f"{error.cause} {error.mend}"}  # Without the file: it is the server's path.
            answers.write(json.dumps(reply) + "\n")


if __name__ == "__main__":
    os.nice(5)  # Judges come first.
    tempfile.tempdir = sys.argv[1]
    try:
        serve()
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
