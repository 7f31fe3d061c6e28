"""Documents and a zip of folders, through the page of a table's columns."""

from evaluation.config.study import parse_config
from evaluation.models import Study
from tests.showing.making import articles, image, jsonl, recordings, zipped
from tests.studies.admin import attach


def confirm_columns(client, files, goal, changes=None):
    page = client.post("/studies/new/", {"goal": goal, "uploads": attach(files)}, follow=True)
    roles = {each["title"]: each["role"] for each in page.context["columns"]}
    chosen = (roles | (changes or {})).values()
    client.post(page.redirect_chain[-1][0], {f"role_{at}": role for at, role in enumerate(chosen)})
    return roles, Study.objects.latest("pk")


def test_a_column_of_documents_is_guessed_and_can_be_turned_down(admin_client):
    files = {"t.jsonl": jsonl(articles(3, 4))}
    roles, study = confirm_columns(admin_client, files, "adequacy")
    assert roles["doc_id"] == "document" and study.items.values("document").distinct().count() == 3
    assert 'class="context"' in admin_client.get(f"/studies/{study.slug}/setup/review/").text
    _, study = confirm_columns(admin_client, files, "adequacy", {"doc_id": "unused"})
    assert list(study.items.values_list("document", flat=True)) == [""] * 12


def test_one_zip_with_a_folder_for_each_system_and_the_sources(admin_client):
    files = recordings(make=image, ending="png") | {f"source/take{at}.png": image(99) for at in (1, 2, 3)}
    _, study = confirm_columns(admin_client, {"all.zip": zipped(files)}, "adequacy")
    config = parse_config(study.config)
    assert (config.names, config.display.format) == (["alpha", "bravo"], "image")
    review = admin_client.get(f"/studies/{study.slug}/setup/review/")
    assert review.text.count("<img") == 3
    admin_client.post(f"/studies/{study.slug}/setup/review/")
    assert study.tasks.count() == 3
