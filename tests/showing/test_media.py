"""Clips and images: reading them, serving them blind, and keeping them."""

import io
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from evaluation.models import Output
from evaluation.reports.bundle import study_bundle
from evaluation.reports.disclosure import PUBLIC
from evaluation.reports.exports.archive import archive_files
from evaluation.storage.media import media_path, media_zips, read_file
from evaluation.studies.creation import create_study
from evaluation.studies.extending import add_system, withdraw_system
from evaluation.studies.inputs.loading import load_study, open_bundle
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from regen_core.text import media
from regen_core.text.files import Upload
from tests.factories import Visitor
from tests.showing.making import SYSTEMS, clip, image, launched, recordings, zipped
from tests.studies.admin import attach
from tests.studies.making import outputs_of

AUDIO = {"display": {"format": "audio"}}


def listening(files=None, **config):
    return launched({"clips.zip": zipped(files or recordings())}, "clips.zip", **AUDIO | config)


def addresses(judge):
    return [judge.path + each for each in re.findall(r'<(?:audio|img) [^>]*src="([^"]+)"', judge.page)]


def test_a_judge_gets_the_files_in_screen_order_and_nothing_names_them():
    files = recordings()
    judge = Visitor(listening(files))
    task = judge.assignment.task
    responses = [Client().get(each) for each in addresses(judge)]
    shown = [SYSTEMS[int(at)] for at in judge.assignment.order]
    assert [each.content for each in responses] == [files[f"{name}/{task.item.key}.wav"] for name in shown]
    assert responses[0].headers == responses[1].headers and responses[0]["Content-Type"] == "audio/wav"
    assert not re.search(r"alpha|bravo|take\d|⟦", judge.page + str(responses[0].headers))


def test_files_are_served_only_during_the_judges_turn():
    judge = Visitor(listening())
    [first, _] = addresses(judge)
    assert [Client().get(first.replace("1/1/", each)).status_code for each in ("1/0/", "1/3/", "2/1/")] == [
        404
    ] * 3
    assert Client().get(first.replace(judge.judge.token, "0" * 32)).status_code == 404
    judge.answer()
    assert Client().get(first).status_code == 404
    judge.undo()
    assert Client().get(first).status_code == 200


def test_a_panellist_hears_an_earlier_screen_again_and_its_list_names_no_file():
    study = listening(panel=["A", "B"])
    judge = Visitor(study, study.judges.first().path)
    [first, _] = addresses(judge)
    judge.answer()
    assert Client().get(first).status_code == 200
    assert "take" not in Client().get(f"{judge.path}?answers=1").text


@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("0-1", 206, slice(2)),
        ("40-", 206, slice(40, None)),
        ("-7", 206, slice(-7, None)),
        ("5-999999", 206, slice(5, None)),
        ("999999-", 416, slice(0)),
        ("0-1,4-5", 200, slice(None)),
    ],
)
def test_ranges(asked, status, part):
    [address, _] = addresses(Visitor(listening()))
    whole, response = (
        Client().get(address).content,
        Client().get(address, headers={"Range": f"bytes={asked}"}),
    )
    assert (response.status_code, response.content) == (status, whole[part])
    if status == 206:
        sent = range(len(whole))[part]
        assert response["Content-Range"] == f"bytes {sent[0]}-{sent[-1]}/{len(whole)}"


def test_gold_names_the_files_beside_it_and_only_admins_get_those(client):
    table = "text_1,text_2,answer\n" + "good.wav,noise/bad.wav,1\n" * 2
    gold = zipped({"g/gold.csv": table, "g/good.wav": clip(70), "g/noise/bad.wav": clip(71)})
    files = {"clips.zip": zipped(recordings()), "gold.zip": gold}
    study = launched(files, "clips.zip", screening={"gold_file": "gold.zip", "quiz": 0}, **AUDIO)
    judge = Visitor(study).work_until("gold")
    assert {Client().get(each).content for each in addresses(judge)} == {clip(70), clip(71)}
    assert not re.search("good|bad|gold", judge.page.replace("equally good", ""))
    paths = [
        media_path("s", text) for text in (outputs_of(study)["take1"][0], study.gold.first().contents[0])
    ]
    assert client.get(paths[0]).status_code == 302
    user = User.objects.create_user("researcher")
    client.force_login(user)
    assert client.get(paths[0]).status_code == 404
    study.researchers.add(user)
    assert [client.get(each).status_code for each in paths] == [200, 404]
    judge.work()
    outcomes = re.findall(r'class="button" href="(\?show=\w+)', client.get("/studies/s/sentences/").text)
    assert any("<audio" in client.get(f"/studies/s/sentences/{each}").text for each in outcomes)
    kept = {name: b"".join(blocks) for name, blocks in archive_files(study, PUBLIC)}
    assert kept["media/clips.zip"] == files["clips.zip"] and "media/gold.zip" not in kept


def test_accents_match_however_a_zip_or_a_table_spells_them():
    apart = "cafe\u0301"
    unflagged = zipped({"caf???.png": image()}).replace(b"caf???", apart.encode())
    files = {"pictures.zip": unflagged, "t.csv": f"id,alpha,bravo\n{apart},A cat.,A dog.\n"}
    study = launched(files, "t.csv", sentences={"source_file": "pictures.zip"})
    source = study.items.get().source
    assert source.endswith(" caf\xe9.png") and read_file(media_zips(study), source) == image()


def test_no_gold_is_made_of_media_and_an_image_may_be_the_source_of_texts():
    files = {"clips.zip": zipped(recordings(1)), "s.txt": "One two three four five six seven eight."}
    assert not launched(files, "clips.zip", sentences={"file": "s.txt"}, screening={}, **AUDIO).gold.exists()
    files = {"pictures.zip": zipped({"7.png": image()}), "t.csv": "id,alpha,bravo\n7,A cat.,A dog.\n"}
    options = {"sentences": {"source_file": "pictures.zip"}, "display": {"show_source": True}}
    judge = Visitor(launched(files, "t.csv", slug="captions", **options))
    assert [Client().get(each).content for each in addresses(judge)] == [image()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bravo/take1.wav": None}, "no rows for the id “take1”"),
        ({"bravo/take1.wav": b"<html>"}, "does not hold what its ending says"),
        ({"bravo/take1.wav": clip(seconds=2)}, "larger than"),
        ({"bravo/take1.svg": b"<svg/>"}, "type that judges cannot be shown"),
        ({"bravo/take1.wav": None, "bravo/take1.mp3": b"ID3"}, "could recognise “bravo”"),
        ({"bravo/take1.wav": None, "bravo/take1.png": image()}, "include images"),
    ],
)
def test_files_that_cannot_be_shown_blind_are_refused(change, message, monkeypatch):
    monkeypatch.setattr(media, "MOST_BYTES", 10_000)
    with pytest.raises(InputError, match=message):
        listening({name: content for name, content in (recordings() | change).items() if content})


def test_folders_are_stored_as_zips_and_the_studys_own_zip_makes_it_again(tmp_path):
    toml = 'slug = "s"\n[display]\nformat = "audio"\n'
    toml += "".join(f'[[systems]]\nname = "{name}"\nfile = "{name}/"\n' for name in SYSTEMS)
    files = recordings() | {"study.toml": toml.encode(), "alpha/.DS_Store": b"x", "alpha/notes.txt": b"x"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    study = create_study(*load_study(tmp_path / "study.toml"))
    launch_study(study)
    assert sorted(study.files.values_list("name", flat=True)) == ["alpha.zip", "bravo.zip"]
    for slug, bundle in (("saved", b"".join(study_bundle(study))), ("loose", zipped(files))):
        with open_bundle("s.zip", io.BytesIO(bundle)) as (config, found):
            again = create_study(config.model_copy(update={"slug": slug}), found)
        assert outputs_of(again) == outputs_of(study)


@pytest.mark.parametrize("goal", ["listening", "mos"])
def test_set_up_takes_a_zip_for_each_system_and_review_plays_them(admin_client, goal):
    files = {f"{name}.zip": zipped({"1.wav": clip(at)}) for at, name in enumerate(("reference", "new"))}
    admin_client.post("/studies/new/", {"goal": goal, "title": "s", "uploads": attach(files)})
    review = admin_client.get("/studies/s/setup/review/")
    assert review.context["config"].names == ["reference", "new"]
    address = re.search(r'<audio [^>]*src="([^"]+)"', review.text)[1]
    assert admin_client.get(address).content == clip(0)


def test_a_withdrawn_system_keeps_the_clips_that_judges_heard():
    study = listening()
    clips = {f"take{at}.wav": clip(100 + at) for at in (1, 2, 3)}
    add_system(
        study,
        {"name": "late", "file": "late.zip"},
        {"late.zip": Upload("late.zip", io.BytesIO(zipped(clips)))},
    )
    heard = Output.objects.filter(system__name="late").first().text
    Visitor(study).work()
    withdraw_system(study, "late", confirmed=True)
    assert read_file(media_zips(study), heard) in clips.values()
