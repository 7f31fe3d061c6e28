"""Horvat and Byrne's Table 3 and Figure 3, on the reference corpora and news sentences.

Run as `python -m benchmarks.experiment`. Options that it does not know go to `regen experiment`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.training import CORPORA, add_data_argument
from regen_core.text.files import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_data_argument(parser)
    parser.add_argument("--size", choices=list(CORPORA), default="small", help="of the training corpus")
    parser.add_argument("--lines", type=int, help="use only the first so many test sentences")
    arguments, options = parser.parse_known_args()
    corpora = [f"--corpus={(arguments.data / name).resolve()}" for name in CORPORA[arguments.size]]
    sentences = read_lines(arguments.data / "news/ntrex.tok")[: arguments.lines]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ntrex").write_text("\n".join(sentences), encoding="utf-8")
        command = [sys.executable, "-m", "evaluation.cli", "experiment", "ntrex", "--tokenised"]
        raise SystemExit(subprocess.call([*command, *corpora, *options], cwd=folder))


if __name__ == "__main__":
    main()
