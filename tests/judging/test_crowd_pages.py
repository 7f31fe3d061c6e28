from tests.factories import UNSCREENED, Visitor, counted, make_study


def test_an_admin_excludes_reinstates_and_erases_from_a_judges_page(admin_client):
    study = make_study(screening=UNSCREENED)
    judge = Visitor(study).work(3).judge

    def send(**fields):
        return admin_client.post(f"/studies/test/judges/{judge}/", fields, follow=True).text

    assert "A reason is needed" in send(action="exclude")
    assert "their pairs are open again" in send(action="exclude", reason="<b>a bot</b>")
    assert not counted(study).exists()
    assert "&lt;b&gt;a bot" in admin_client.get(f"/studies/test/judges/{judge}/").text
    assert "is reinstated" in send(action="reinstate", reason="a person")
    assert "Nothing was erased" in send(action="erase", confirm="yes")
    assert counted(study).count() == 3
    assert "are erased" in send(action="erase", confirm=judge.pseudonym)
    assert not study.judges.exists()


def test_a_researcher_can_neither_see_nor_search_who_a_judge_is(client, admin_client, django_user_model):
    study = make_study(recruiting={"mode": "prolific"})
    judge = Visitor(path=f"{study.judge_path}?PROLIFIC_PID={'beef' * 6}").judge
    study.researchers.add(researcher := django_user_model.objects.create_user("reader"))
    client.force_login(researcher)
    page = client.get("/studies/test/judges/").text
    assert judge.pseudonym in page
    assert not any(secret in page for secret in ("beefbeef", judge.token, study.token))
    assert judge.pseudonym not in client.get("/studies/test/judges/?find=beefbeef").text
    assert judge.pseudonym in admin_client.get("/studies/test/judges/?find=beefbeef").text


def test_a_refused_invitation_is_told_above_the_list_whose_pages_still_turn(admin_client):
    make_study(screening=UNSCREENED, recruiting={"mode": "invitation"})
    address = "/studies/test/invitations/"
    assert "Made 1 personal link." in admin_client.post(address, {"labels": "x"}, follow=True).text
    admin_client.post(address, {"labels": "\n".join(map(str, range(120)))})
    page = admin_client.post(address, {"labels": "x"}).text
    assert page.index("already invited") < page.index("<table")
    assert 'href="/studies/test/judges/?page=2">Next' in page
