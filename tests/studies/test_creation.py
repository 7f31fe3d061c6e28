import errno
import gzip
import io
import json

import pytest
from django.core.files.storage import default_storage

from evaluation.config.study import parse_config
from evaluation.models import Item, Study, StudyFile
from evaluation.reports.bundle import study_bundle
from evaluation.studies import importing
from evaluation.studies.creation import create_study
from evaluation.studies.inputs.loading import load_study, open_bundle
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from tests.studies.making import EXAMPLE, make, outputs_of

pytestmark = pytest.mark.django_db

EXPECTED = {"1": ["NA", "One, two."], "2": ["", "007"], "3": ["Café", "null"]}
WIDE = 'id,a,b\n1,NA,"One, two."\n2,,007\n3,Café,null\n'
LONG = "ID;System;Text\n1;a;NA\n3;B ;null\n2;a;\n1;b;One, two.\n3;A;Café\n2;b;007\n"


def from_table(name, **keys):
    return [{"name": system, "file": name, **keys} for system in "ab"]


def stored_files():
    return set(default_storage.listdir("studies")[1]) if default_storage.exists("studies") else set()


@pytest.mark.parametrize(
    ("files", "systems"),
    [
        ({"a.txt": "NA\n\nCafé\n", "b.txt": "One, two.\n007\nnull"}, None),
        (
            {"a.txt": "NA \r\n\r\nCafé\r\n\r\n\r\n".encode("cp1252"), "b.txt": "One, two.\n007\nnull\n\n"},
            None,
        ),
        ({"w.csv": WIDE}, from_table("w.csv")),
        ({"w.csv.gz": gzip.compress(("Run 2\n\n" + WIDE).encode("utf-16"))}, from_table("w.csv.gz")),
        ({"l.csv": LONG}, from_table("l.csv", system_column="system")),
        (
            {
                "w.csv": WIDE,
                "b.jsonl": "\n".join(json.dumps({"id": int(k), "out": EXPECTED[k][1]}) for k in "321"),
            },
            [{"name": "a", "file": "w.csv"}, {"name": "b", "file": "b.jsonl"}],
        ),
    ],
    ids=["lines", "windows", "wide", "packed", "long", "joined by id"],
)
def test_every_layout_gives_the_same_outputs(files, systems):
    assert outputs_of(make(files, **({"systems": systems} if systems else {}))) == EXPECTED


def test_a_long_table_may_repeat_its_sources_and_hold_the_originals():
    table = (
        "id,src,system,text\nx,Eins,a,A1\nx,Eins,b,B1\nx,,ref,R1\ny,Zwei,a,A2\ny,Zwei,b,B2\ny,Zwei,ref,R2\n"
    )
    long = {"file": "t.csv", "system_column": "system"}
    sentences = {**long, "system_value": "ref", "column": "text", "source_column": "src"}
    study = make({"t.csv": table}, sentences=sentences, systems=[{"name": n, **long} for n in "ab"])
    assert list(study.items.values_list("key", "source", "text")) == [
        ("x", "Eins", "R1"),
        ("y", "Zwei", "R2"),
    ]


@pytest.mark.parametrize(
    ("files", "config", "file", "line", "words"),
    [
        ({"a.txt": "1\n2\n3\n", "b.txt": "1\n2\n"}, {}, "b.txt", 3, "2 lines, but a.txt has 3"),
        ({"a.txt": "1\n2\n", "b.txt": "1\n2\n3\n"}, {}, "b.txt", 3, "3 lines, but a.txt has 2"),
        ({"a.txt": "1\n", "b.txt": ""}, {}, "b.txt", None, "empty"),
        ({"w.csv": WIDE + "2,x,y\n"}, {"systems": from_table("w.csv")}, "w.csv", 5, "already used on line 3"),
        ({"w.csv": WIDE + ",x,y\n"}, {"systems": from_table("w.csv")}, "w.csv", 5, "id is empty"),
        ({"w.csv": WIDE}, {"systems": from_table("w.csv", column="c")}, "w.csv", 1, "no column “c”"),
        (
            {"l.csv": LONG + "4;a;x\n"},
            {"systems": from_table("l.csv", system_column="system")},
            "l.csv",
            None,
            "“4”",
        ),
        (
            {"l.csv": LONG + "4;b;x\n"},
            {"systems": from_table("l.csv", system_column="system")},
            "l.csv",
            8,
            "“4”",
        ),
        ({"a.txt": "1\n", "b.txt": "2\n"}, {"sentences": {"min_words": 2}}, None, None, "length limits"),
        ({"a.txt": "1\n", "b.txt": "2\n"}, {"question": {"show_source": True}}, None, None, "source"),
        (
            {"s.txt": "a b\n", "m.arpa": "\\data\\\nngram 1=99999999999\n"},
            {"sentences": {"file": "s.txt"}, "systems": [{"name": n, "lm": "m.arpa"} for n in "ab"]},
            "m.arpa",
            2,
            "limit",
        ),
    ],
)
def test_a_refused_import_names_its_cause_and_stores_nothing(files, config, file, line, words):
    before = stored_files()
    with pytest.raises(InputError, match=words) as caught:
        make(files, **config)
    assert (caught.value.file, caught.value.line) == (file, line)
    assert not Study.objects.exists()
    assert stored_files() <= before


def test_an_import_that_fails_halfway_leaves_nothing(monkeypatch):
    def fill_disk(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(importing, "_import_system", fill_disk)
    before = stored_files()
    with pytest.raises(OSError, match="No space"):
        make({"a.txt": "1\n", "b.txt": "2\n"})
    assert not (Study.objects.exists() or Item.objects.exists() or StudyFile.objects.exists())
    assert stored_files() <= before


def test_the_sample_is_seeded_within_limits_and_grows_by_adding():
    text = "".join("word " * (n % 10 + 1) + "\n" for n in range(200))

    def sample(slug, seed, size):
        limits = {"sample": size, "min_words": 3, "max_words": 5}
        study = make({"a.txt": text, "b.txt": text}, slug=slug, seed=seed, sentences=limits)
        assert study.items.count() == 200
        assert all(3 <= len(a.split()) <= 5 for a, _ in outputs_of(study).values())
        return set(outputs_of(study))

    first = sample("a", 1, 20)
    assert len(first) == 20
    assert first == sample("b", 1, 20) != sample("c", 2, 20)
    assert first < sample("d", 1, 30)


def test_a_slug_is_used_once():
    make({"a.txt": "1\n", "b.txt": "2\n"})
    with pytest.raises(InputError, match="already a study"):
        make({"a.txt": "3\n", "b.txt": "4\n"})
    assert outputs_of(Study.objects.get()) == {"1": ["1", "2"]}


def test_a_downloaded_study_is_made_again():
    study = create_study(*load_study(EXAMPLE / "study.toml"))
    launch_study(study)
    with open_bundle("s.zip", io.BytesIO(b"".join(study_bundle(study)))) as (config, files):
        assert config.to_dict() == study.config
        again = create_study(parse_config({**config.to_dict(), "slug": "again"}), files)
    launch_study(again)
    assert outputs_of(again) == outputs_of(study)
    assert again.rules == study.rules
    assert again.tasks.count() == study.tasks.count() > 0


def test_files_of_one_name_in_two_folders_are_kept_apart():
    systems = [{"name": name, "file": f"../{name}/out.txt"} for name in "ab"]
    study = make({"../a/out.txt": "1\n", "../b/out.txt": "2\n"}, systems=systems)
    assert [system["file"] for system in study.config["systems"]] == ["out.txt", "2-out.txt"]
    assert outputs_of(study) == {"1": ["1", "2"]}
