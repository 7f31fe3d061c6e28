"""Whatever in a file could change the result is used, or the user is asked."""

import io
import json
import zipfile
from random import Random

import pytest

from evaluation.config.study import parse_config
from evaluation.studies.checks.alignment import find_misalignment
from evaluation.studies.checks.concerns import check_texts
from evaluation.studies.checks.first_rows import preview_rows
from evaluation.studies.inputs.loading import open_bundle, unpack_zips
from evaluation.studies.inputs.materials import Launched, choose_sample, read_materials
from regen_core.errors import InputError
from regen_core.text.conversations import read_turns
from regen_core.text.tables import read_table
from tests.studies.making import EXAMPLE, uploads

PROMPTS = ["Name a fruit.", "Name a river animal.", "Name a colour.", "Name a tool."]
NORTH = ["A pear is a fruit.", "An otter lives in rivers.", "Green is a colour.", "A saw is a tool."]
SOUTH = ["Try a plum.", "Try a beaver.", "Try violet.", "Try a chisel."]
MIXED = [2, 0, 3, 1]
LINES = {path.stem: path.read_text().splitlines() for path in EXAMPLE.glob("*.txt")}


def jsonl(order=range(4), **columns):
    return "\n".join(json.dumps({key: values[at] for key, values in columns.items()}) for at in order)


def text(lines):
    return "\n".join(lines) + "\n"


def configure(files, options=None, **config):
    """Each file is a system, named by its stem, unless [sentences] names it and it has no options."""
    options, named = options or {}, config.get("sentences", {}).values()
    stems = {name: name.rsplit(".", 1)[0] for name in files}
    systems = [
        {"name": stem, "file": name, **options.get(stem, {})}
        for name, stem in stems.items()
        if name not in named or stem in options
    ]
    return parse_config({"slug": "s", "systems": systems, **config})


def read(files, options=None, launched=None, **config):
    return read_materials(configure(files, options, **config), uploads(files), launched)


def refusals(materials):
    return [(each.kind, each.system) for each in find_misalignment(materials, materials.parts)]


def chat(answers, system_prompt_on=None):
    return [
        [{"role": "system", "content": "Be brief."}] * (at == system_prompt_on)
        + [{"role": "user", "content": prompt}, {"role": "assistant", "content": {"answer": answer}}]
        for at, (prompt, answer) in enumerate(zip(PROMPTS, answers, strict=True))
    ]


def sgml(name, texts, order):
    docs = (f'<doc sysid="{name}" docid="d{at}"><seg id="1">{texts[at]}</seg></doc>' for at in order)
    return text(['<tstset setid="toy">', *docs, "</tstset>"])


IDS, DOCS, SEGMENTS = [81, 82, 83, 84], ["x", "x", "y", "y"], [1, 2, 1, 2]
ASKED = jsonl(instruction=PROMPTS, output=NORTH)
PAIRS = {
    "prompts": (ASKED, jsonl(MIXED, instruction=PROMPTS, output=SOUTH)),
    "prompts under another title": (ASKED, jsonl(MIXED, query=PROMPTS, response=SOUTH)),
    "prompts in a template": (
        ASKED,
        jsonl(MIXED, instruction=[f"[INST] {p} [/INST]" for p in PROMPTS], output=SOUTH),
    ),
    "any shared text": (jsonl(article=PROMPTS, output=NORTH), jsonl(MIXED, article=PROMPTS, output=SOUTH)),
    "question ids": (jsonl(question_id=IDS, text=NORTH), jsonl(MIXED, question_id=IDS, text=SOUTH)),
    "other ids": (jsonl(caseId=IDS, text=NORTH), jsonl(MIXED, caseId=IDS, text=SOUTH)),
    "ids as pandas writes them": (
        jsonl(id=IDS, text=NORTH),
        jsonl(MIXED, id=list(map(float, IDS)), text=SOUTH),
    ),
    "documents and segments": (
        jsonl(doc_id=DOCS, seg_id=SEGMENTS, text=NORTH),
        jsonl(MIXED, doc_id=DOCS, seg_id=SEGMENTS, text=SOUTH),
    ),
    "ids that only count rows": (
        jsonl(id=[0, 1, 2, 3], prompt=PROMPTS, output=NORTH),
        jsonl(MIXED, id=[1, 3, 0, 2], prompt=PROMPTS, output=SOUTH),
    ),
    "ids of answers": (
        jsonl(id=list("abcd"), question_id=IDS, output=NORTH),
        jsonl(MIXED, id=list("efgh"), question_id=IDS, output=SOUTH),
    ),
    "conversations": (jsonl(messages=chat(NORTH)), jsonl(MIXED, messages=chat(SOUTH, system_prompt_on=1))),
    "a count is no text": (jsonl(output_tokens=IDS, story=NORTH), jsonl(text=SOUTH)),
    "a score is no key": (jsonl(rank=[1, 2, 3, 4], output=NORTH), jsonl(rank=[4, 3, 2, 1], output=SOUTH)),
}


@pytest.mark.parametrize("shared", PAIRS)
def test_rows_are_joined_on_what_the_files_share(shared):
    materials = read(dict(zip(["north.jsonl", "south.jsonl"], PAIRS[shared], strict=True)))
    assert materials.outputs == {"north": NORTH, "south": SOUTH}
    assert refusals(materials) == []


@pytest.mark.parametrize("ending", ["sgm", "en"])
def test_a_test_set_is_joined_on_its_documents_whatever_it_is_called(ending):
    materials = read({f"a.{ending}": sgml("x", NORTH, range(4)), f"b.{ending}": sgml("y", SOUTH, MIXED)})
    assert (materials.keys[0], materials.outputs) == ("d0:1", {"a": NORTH, "b": SOUTH})


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("step", [1, -1])
def test_id_one_goes_with_line_one(start, step):
    files = {"north.txt": text(NORTH), "south.jsonl": jsonl(MIXED, id=range(start, start + 4), text=SOUTH)}
    materials = read(dict(list(files.items())[::step]))
    joined = zip(materials.keys, materials.outputs["north"], materials.outputs["south"], strict=True)
    assert sorted(joined) == [(str(at + start), NORTH[at], SOUTH[at]) for at in range(4)]


def test_lines_that_plainly_follow_a_tables_own_order_keep_it():
    ids = Random(1).sample(range(24), 24)
    files = {"a.jsonl": jsonl(range(24), id=ids, text=LINES["literal"]), "b.txt": text(LINES["fluent"])}
    assert read(files).outputs == {"a": LINES["literal"], "b": LINES["fluent"]}


def test_a_long_table_without_ids_is_joined_on_its_prompts():
    rows = [jsonl(model=["a"] * 4, prompt=PROMPTS, answer=NORTH)]
    rows += [jsonl(MIXED, model=["b"] * 4, prompt=PROMPTS, answer=SOUTH)]
    files = {"t.jsonl": text(rows)}
    systems = [{"name": name, "file": "t.jsonl", "system_column": "model"} for name in "ab"]
    materials = read(files, systems=systems, sentences={"source_file": "t.jsonl"})
    assert (materials.fields["source"], materials.outputs) == (PROMPTS, {"a": NORTH, "b": SOUTH})
    with pytest.raises(InputError, match="names several systems: a, b"):
        read(files)


def test_the_sections_id_column_holds_for_each_of_its_tables():
    files = {
        "r.jsonl": jsonl(n=IDS, reference=NORTH),
        "s.jsonl": jsonl(MIXED, n=IDS, source=PROMPTS),
        "t.jsonl": jsonl(MIXED[::-1], n=IDS, tag=list("wxyz")),
    }
    sentences = {"file": "r.jsonl", "source_file": "s.jsonl", "tag_file": "t.jsonl", "id_column": "n"}
    assert read(files, sentences=sentences).fields == {"text": NORTH, "source": PROMPTS, "tag": list("wxyz")}
    assert read(files, systems=[], sentences={"source_file": "s.jsonl", "id_column": "n"}).keys[0] == "83"
    with pytest.raises(InputError, match="no column “m”"):
        read(files, sentences=sentences | {"id_column": "m"})


def test_a_conversations_name_stands_for_its_opening_and_its_reply():
    files = {"a.jsonl": jsonl(messages=chat(NORTH, system_prompt_on=0))}
    sentences = {"source_file": "a.jsonl", "source_column": "messages"}
    materials = read(files, {"a": {"column": "messages"}}, sentences=sentences)
    prompts = [read_turns(source)[-1].text for source in materials.fields["source"]]
    assert (prompts, materials.outputs["a"]) == (PROMPTS, NORTH)


TURNS = jsonl(
    question_id=IDS, choices=[[{"index": 0, "turns": pair}] for pair in zip(NORTH, SOUTH, strict=True)]
)


@pytest.mark.parametrize(
    ("name", "content", "options", "words"),
    [
        ("a.jsonl", jsonl(text=PROMPTS, generation=SOUTH), {}, "one of: text, generation"),
        ("a.jsonl", jsonl(output=NORTH, prediction=SOUTH), {}, "one of: output, prediction"),
        ("a.jsonl", TURNS, {}, "one of: choices.1.turns.1, choices.1.turns.2"),
        ("a.tsv", text(NORTH), {}, "first row looks like a sentence"),
        ("a.jsonl", ASKED, {"sheet": "One"}, "no workbook"),
        ("a.jsonl", ASKED, {"header": False}, "no header row"),
        ("a.jsonl", ASKED, {"system_value": "a"}, "does nothing without system_column"),
    ],
    ids=range(7),
)
def test_what_could_be_meant_in_two_ways_or_does_nothing_is_asked(name, content, options, words):
    with pytest.raises(InputError, match=words):
        read({name: content}, {"a": options})


def test_different_turns_are_out_of_line_and_a_later_one_is_warned_of():
    options = {name: {"column": f"choices.1.turns.{turn}"} for turn, name in enumerate("ab", 1)}
    materials = read({"a.jsonl": TURNS, "b.jsonl": TURNS}, options)
    assert refusals(materials) == [("turns", "b")]
    assert "turn 2 without the turns before it" in check_texts(materials)[0].message


def test_prompts_that_differ_are_a_conflict_and_a_missing_one_is_named():
    other = jsonl(instruction=[*PROMPTS[:3], "Name a bird."], output=SOUTH)
    materials = read({"a.jsonl": ASKED, "b.jsonl": other})
    [refusal] = find_misalignment(materials, materials.parts)
    assert "on 1 of 4 rows. On line 4 it is “Name a bird.”, against “Name a tool.”" in refusal.message
    with pytest.raises(InputError, match=r"no row for the instruction “Name a river animal.”"):
        read({"a.jsonl": ASKED, "b.jsonl": jsonl([0, 2, 3], instruction=PROMPTS, output=SOUTH)})


@pytest.mark.parametrize("short", ["reference", "literal", "fluent"])
def test_the_one_short_file_is_blamed_at_the_line_that_it_lacks(short):
    lines = {name: LINES[name] for name in ("reference", "literal", "phrasal", "fluent")}
    lines[short] = lines[short][:10] + lines[short][11:]
    with pytest.raises(InputError, match=r"23 lines, but .* has 24.*missing line") as caught:
        read({f"{name}.txt": text(each) for name, each in lines.items()}, sentences={"file": "reference.txt"})
    assert (caught.value.file, caught.value.line) == (f"{short}.txt", 11)


def test_an_empty_text_keeps_its_place_or_is_warned_of():
    files = {"a.jsonl": jsonl(text=["", *NORTH[1:]]), "b.jsonl": jsonl(text=[*SOUTH[:3], None])}
    assert read(files).outputs == {"a": ["", *NORTH[1:]], "b": [*SOUTH[:3], ""]}
    [part] = read({"a.csv": text(["output", NORTH[0], "", NORTH[2]])}).parts
    assert part.joined.column.doubts[0].startswith("Line 3 of a.csv is blank")


def test_a_corpus_is_not_told_to_match_the_sentences():
    with pytest.raises(InputError, match=r"If news\.txt is a corpus"):
        read({"a.txt": text(NORTH), "news.txt": text(NORTH * 100)})


@pytest.mark.parametrize("form", ["lines", "ids"])
def test_a_later_system_needs_outputs_for_the_sample_alone(form):
    files = {"a.txt": text(LINES["literal"]), "b.txt": text(LINES["phrasal"])}
    config = {"sentences": {"sample": 8}}
    first = read(files, **config)
    sample = choose_sample(configure(files, **config), first)
    if form == "lines":
        files["c.txt"] = text(LINES["fluent"][at] for at in sample)
    else:
        files["c.jsonl"] = jsonl(sample[::-1], id=range(1, 25), text=LINES["fluent"])
    launched = Launched(first.keys, sample, {"text": [""] * 24, "source": [""] * 24}, ["a", "b"])
    wanted = [line if at in sample else "" for at, line in enumerate(LINES["fluent"])]
    for materials in (read(files, launched=launched, **config), read(files, **config)):
        assert (materials.outputs["c"], materials.keys, refusals(materials)) == (wanted, first.keys, [])


def test_the_first_lines_do_not_pass_for_the_sample():
    files = {f"{name}.txt": text(LINES[name]) for name in ("literal", "phrasal")}
    materials = read(files | {"c.txt": text(LINES["fluent"][:12])}, sentences={"sample": 12})
    assert [system for _, system in refusals(materials)] == ["c"]


def test_a_launched_studys_own_unclear_file_does_not_bar_a_new_system():
    files = {"a.jsonl": jsonl(text=PROMPTS, generation=NORTH), "c.txt": text(SOUTH)}
    launched = Launched(list("1234"), [0, 1, 2, 3], {"text": [""] * 4, "source": [""] * 4}, ["a"])
    assert read(files, launched=launched).outputs == {"c": SOUTH}


def test_the_preview_says_how_each_column_was_read():
    files = dict(zip(["north.jsonl", "south.jsonl"], PAIRS["prompts"], strict=True))
    assert preview_rows(read(files)).lines()[1:5] == [
        "south: south.jsonl, column output, matched by “instruction”. Read as ASCII.",
        "Sentence 1",
        "  north: A pear is a fruit.",
        "  south: Try a plum.",
    ]


def test_a_zip_of_outputs_is_unpacked():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("run/north/out.txt", "run/south/out.txt", "__MACOSX/._out.txt", "run/"):
            archive.writestr(name, "")
    with unpack_zips(uploads({"all.zip": packed.getvalue()}).values()) as files:
        assert [each.name for each in files] == ["north.out.txt", "south.out.txt"]
    with (
        pytest.raises(InputError, match="zip of outputs on the New study page"),
        open_bundle("a.zip", packed),
    ):
        pass


@pytest.mark.parametrize("folder", ["wmt22-de-en", "wmt23-en-he", "wmt23-en-zh"])
def test_real_outputs_out_of_line_are_found_and_none_is_imagined(data, folder):
    lines = {
        path.name: path.read_text().split("\n")[:300]
        for path in sorted((data / "outputs" / folder).iterdir())
    }
    name, (*_, reference, source) = list(lines)[1], lines
    own, system = lines[name], name.rsplit(".", 1)[0]

    def check(changed):
        files = {each: text(texts) for each, texts in (lines | {name: changed}).items()}
        return read(files, sentences={"file": reference, "source_file": source})

    assert refusals(check(own)) == []
    assert refusals(check([*own[:250], *own[251:], "."])) == [("shifted", system)]
    assert refusals(check(own[:200] + Random(1).sample(own[200:], 100))) == [("shuffled", system)]
    assert refusals(check([f"w{at} v{at}" for at in range(300)])) == [("unrelated", system)]
    with pytest.raises(InputError) as caught:
        check(own[:150] + own[151:])
    assert (caught.value.file, caught.value.line) == (name, pytest.approx(151, abs=1))


def test_many_answers_to_one_prompt_are_not_out_of_line(data):
    table = read_table(data / "outputs" / "llm-answers.jsonl")
    files = {f"{side}.jsonl": jsonl(range(100), text=table.column(f"result_{side}")) for side in "xy"}
    assert refusals(read(files)) == []
