"""The LaTeX report, compiled with pdfLaTeX."""

import re
import shutil
import subprocess
from itertools import combinations
from random import Random

import pytest

from regen_core.report.prose.methods import describe_analysis
from regen_core.report.writers.latex import escape_latex, render_latex
from regen_core.stats import Design, Judgement, Judgements, Stopping, analyse

LONG = [f"meta-llama/Meta-Llama-3.1-{size}B-Instruct_temperature=0.7_top-p=0.95" for size in range(12)]
AWKWARD = ["what?“x”", "a--b–-c,,d", "[1] *", r"\input{x} 50% #1 $&_^~", "<<a>> ''b !‘c’’", "x\n\\par y"]
# Without Latin Modern, the PDF's text has these signs by their places in the font.
T1 = str.maketrans("“”–‘’", "\x10\x11\x15`'")
CASES = {
    "long tables": ([f"system {number}" for number in range(14)], {}),
    "long names": (LONG, {"stopping": Stopping(), "status": "running", "extended": True}),
    "few long names": (LONG[:3], {"expected_order": LONG[:3]}),
    "unbroken names": ([letter * 200 for letter in "WMm@ж系"], {}),
    "markup": (AWKWARD, {}),
}


def results_of(systems, judges=8, **design):
    random = Random(1)
    rows = [
        Judgement(f"judge-{'W' * 40}-{judge}", f"s{item}", a, b, random.choice(["1", "1", "1", "2", "tie"]))
        for a, b in combinations(systems, 2)
        for judge in range(judges)
        for item in range(6)
    ]
    tags = {f"s{item}": systems[item % 2] for item in range(6)}
    return analyse(Judgements.from_rows(rows), Design(systems=systems, item_tags=tags, **design))


@pytest.fixture
def compiled(tmp_path):
    """Compile a document twice, as a longtable needs. Fail on an overfull box, and return the PDF's text."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")

    def run(source):
        (tmp_path / "tables.tex").write_text(source, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
        for _ in range(2):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        log = (tmp_path / "tables.log").read_text(errors="replace")
        assert re.findall(r"^(?:!|Overfull|.*Float too large).*", log, re.MULTILINE) == []
        assert done.returncode == 0
        return subprocess.check_output(["pdftotext", "-raw", "tables.pdf", "-"], cwd=tmp_path, text=True)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("judges", [3, 8])
@pytest.mark.parametrize("case", CASES)
def test_every_table_stays_on_the_page(compiled, case, judges):
    systems, design = CASES[case]
    results = results_of(systems, judges, **design)
    text = compiled(render_latex(results, title=systems[-1], methods=describe_analysis(results)))
    assert "Methods" in text and "Strength" in text


@pytest.mark.slow
def test_users_text_prints_as_itself(compiled):
    text = compiled(render_latex(results_of(AWKWARD)))
    for name in AWKWARD:
        assert "".join(name.translate(T1).split()) in "".join(text.translate(T1).split())


@pytest.mark.slow
def test_no_character_stops_the_compiler(compiled):
    codes = [*range(0x600), *range(0xE00, 0xE80), *range(0x1E00, 0x3100), *range(0xFB00, 0xFB10), 0x1F600]
    compiled(render_latex(results_of(["a", "b"]), methods=" ".join(map(chr, codes))))


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("?“", r"?{\kern0pt}``"),
        ("–-", r"--{\kern0pt}-"),
        ("Holm's 'a'", r"Holm's \textquotesingle{}a\textquotesingle{}"),
        ("a\n\nb", "a b"),
    ],
)
def test_signs_are_not_joined(text, source):
    assert escape_latex(text) == source
