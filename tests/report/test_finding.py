from itertools import combinations

import pytest

from regen_core.report.prose.finding import describe_finding

CLEAR, LEVEL = (40, 20, 140), (90, 20, 90)


@pytest.mark.parametrize(
    ("counts", "options", "start"),
    [
        (
            {("a", "b"): CLEAR},
            {},
            "Judges preferred b to a: it won 77.8% of the judgements that were not ties",
        ),
        ({("a", "b"): CLEAR[::-1]}, {}, "Judges preferred a to b: it won 77.8%"),
        ({("a", "b"): CLEAR}, {"status": "running"}, "So far, judges preferred b to a"),
        ({("a", "b"): CLEAR}, {"simulated": True}, "Simulated judges preferred b to a"),
        ({("a", "b"): LEVEL}, {}, "The judges show no significant difference between a and b"),
        ({("a", "b"): CLEAR}, {"judges": 1}, "This judge preferred b to a: it won 77.8%"),
        ({("a", "b"): LEVEL}, {"judges": 1}, "This judge shows no significant difference between a and b"),
        ({("a", "b"): CLEAR}, {"judges": 3}, "These three judges preferred b to a"),
        ({("a", "b"): CLEAR}, {"judges": 4, "simulated": True}, "These four simulated judges preferred b"),
        ({("a", "b"): CLEAR}, {"judges": 5}, "Judges preferred b to a"),
        ({("a", "b"): CLEAR}, {"status": "paused"}, "So far, judges preferred b to a"),
        ({("a", "b"): (4, 0, 6)}, {"item_noun": "story"}, "There are too few stories to tell a and b apart"),
        ({("a", "b"): (0, 30, 0)}, {}, "The judges called every comparison a tie."),
        ({("a", "b"): (0, 0, 0)}, {"status": "running"}, "No judgements count yet."),
        (
            dict.fromkeys(combinations("abc", 2), CLEAR),
            {},
            "Judges preferred c to b and b to a; all 3 pairs differ significantly.",
        ),
        (
            {("a", "b"): LEVEL, ("a", "c"): CLEAR, ("b", "c"): CLEAR},
            {},
            "Judges preferred c to each of the other 2 systems; 2 of the 3 pairs differ significantly.",
        ),
        (
            {("a", "b"): CLEAR, ("c", "d"): LEVEL},
            {},
            "Judges preferred b to a; 1 of the 2 pairs differs significantly.",
        ),
        (
            {("a", "b"): CLEAR, ("b", "c"): CLEAR, ("a", "c"): CLEAR[::-1]},
            {},
            "Judges preferred b to a, a to c and c to b;",
        ),
        (
            {**dict.fromkeys(combinations("abcd", 2), CLEAR), ("c", "d"): LEVEL, ("a", "d"): (20, 20, 160)},
            {},
            "The judges show no clear best of the 4 systems: d and c are in the running; 5 of the 6",
        ),
        (
            {**dict.fromkeys(combinations("abcd", 2), CLEAR), ("d", "e"): (0, 0, 3)},
            {},
            "The judges show no clear best of the 5 systems: e and d are in the running; 6 of the 7",
        ),
        (
            dict.fromkeys(combinations("abc", 2), LEVEL),
            {},
            "The judges show no significant difference in any",
        ),
    ],
)
def test_the_finding_follows_the_verdicts(results_of, counts, options, start):
    assert describe_finding(results_of(counts, **options)).startswith(start)


def test_the_interval_belongs_to_the_system_named(results_of):
    results = results_of({("a", "b"): CLEAR[::-1]})
    low, high = results["pairs"][0]["b_preference_interval"]
    assert f"95% interval {100 - 100 * high:.0f}–{100 - 100 * low:.0f}%" in describe_finding(results)


def test_thin_pairs_leave_the_finding_to_the_ranking(results_of):
    results = results_of(dict.fromkeys(combinations("abcdefghijkl", 2), (5, 5, 30)), judges=20)
    assert not any(pair["verdict"].endswith("_better") for pair in results["pairs"])
    assert describe_finding(results).startswith("The judges show no clear best of the 12 systems: l and k")
    (note,) = [note["text"] for note in results["notes"] if note["code"] == "no_clear_best"]
    assert "times the judgements, if l's lead over k is real" in note
