import re

import pytest
from click.testing import CliRunner
from django.contrib import admin
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from evaluation.admin import LAST_SUPERUSER, ROLE
from evaluation.cli import user as user_command
from evaluation.models import ApiToken
from evaluation.site.tokens import create_token
from tests.factories import Visitor, make_study


def sign_in(password, address="127.0.0.1", **extra):
    return Client(REMOTE_ADDR=address, **extra).post("/login/", {"username": "admin", "password": password})


@pytest.fixture
def one_window(monkeypatch):
    monkeypatch.setattr("evaluation.site.throttle.time", lambda: 1_800_000_000)


def test_guessing_is_cut_off_for_the_guesser_alone(admin_user, one_window):
    assert [sign_in("guess").status_code for _ in range(11)] == [200] * 10 + [429]
    assert sign_in("password").status_code == 429
    assert sign_in("password", "203.0.113.5").status_code == 302


@pytest.mark.parametrize("proxies", [0, 1])
def test_a_forged_forwarding_header_gives_no_more_guesses(admin_user, settings, one_window, proxies):
    settings.REGEN_PROXIES, settings.REGEN_LOGIN_ATTEMPTS = proxies, 2
    tries = [sign_in("guess", HTTP_X_FORWARDED_FOR=f"10.0.0.{n}, 203.0.113.5") for n in range(3)]
    assert tries[-1].status_code == 429


def test_djangos_own_sign_in_form_is_not_a_way_round(admin_user, client):
    response = client.post("/admin/login/", {"username": "admin", "password": "password"})
    assert response.url == "/login/" and "_auth_user_id" not in client.session


def test_djangos_admin_shows_the_data_and_changes_none_of_it(admin_client):
    Visitor(make_study()).answer()
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert admin_client.get(reverse(f"{name}_changelist")).status_code == 200
        if row := model.objects.first():
            assert admin_client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
        if row and model._meta.app_label == "evaluation":
            assert admin_client.post(reverse(f"{name}_delete", args=[row.pk])).status_code == 403


@pytest.mark.slow
def test_accounts_are_made_with_generated_or_strong_passwords(regen):
    made = regen("user", "add", "root", "--admin").stdout
    assert len(made.split()[-1]) == 20 and regen("user", "reset", "root").stdout != made
    assert "already an account" in regen("user", "add", "root").stderr
    assert "too common" in regen("user", "add", "reader", "--password-stdin", input="password\n").stderr


NEW = "a new and long password"


def signed_in(user):
    (client := Client()).force_login(user)
    return client


def works(token):
    return Client().get("/api/studies", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def set_role(client, user, *flags):
    return client.post(
        f"/admin/auth/user/{user.pk}/change/", {"username": user, **dict.fromkeys(flags, "on")}
    )


def reset_by_command(user, root, monkeypatch):
    monkeypatch.setattr(user_command, "migrate", lambda: None)
    done = CliRunner().invoke(user_command.command, ["reset", "admin", "--password-stdin"], input=NEW)
    assert "Revoked 1 API token." in done.stderr
    return NEW


def reset_by_superuser(user, root, _):
    root.post(f"/admin/auth/user/{user.pk}/password/", {"password1": NEW, "password2": NEW})
    return NEW


def change_own(user, root, _):
    client = signed_in(user)
    client.post("/password/", {"old_password": "password", "new_password1": NEW, "new_password2": NEW})
    assert client.get("/tokens/").status_code == 200
    return NEW


@pytest.mark.parametrize("change", [reset_by_command, reset_by_superuser, change_own])
def test_a_new_password_ends_tokens_sessions_and_the_lock(admin_user, one_window, monkeypatch, change):
    root = User.objects.create_superuser("root", password=NEW)
    token, other, session = create_token(admin_user, "a"), create_token(root, "a"), signed_in(admin_user)
    assert [sign_in("guess").status_code for _ in range(11)][-1] == 429 and works(token)
    password = change(admin_user, signed_in(root), monkeypatch)
    assert not works(token) and works(other)
    assert session.get("/tokens/").status_code == 302
    assert sign_in(password).status_code == 302


def test_tokens_and_sessions_do_not_return_with_a_reactivated_account(admin_user, one_window):
    root = signed_in(User.objects.create_superuser("root", password=NEW))
    token, session = create_token(admin_user, "a"), signed_in(admin_user)
    set_role(root, admin_user)
    assert [sign_in("password").status_code for _ in range(11)] == [200] * 10 + [429]
    set_role(root, admin_user, "is_active")
    assert not works(token) and session.get("/tokens/").status_code == 302
    assert sign_in("password").status_code == 302


def test_a_stronger_hash_of_the_same_password_keeps_tokens(admin_user):
    weak = make_password("password", salt="short")
    User.objects.update(password=weak)
    token = create_token(admin_user, "a")
    assert sign_in("password").status_code == 302
    assert User.objects.get().password != weak and works(token)


def test_a_token_is_shown_once_and_made_once(admin_client):
    page = admin_client.post("/tokens/", {"name": "laptop"}, follow=True)
    assert page.redirect_chain and works(token := re.search(r'value="(regen_.*?)"', page.text)[1])
    assert token not in admin_client.get("/tokens/").text
    assert "already have a token" in admin_client.post("/tokens/", {"name": "laptop"}).text
    assert ApiToken.objects.count() == 1


def test_only_admins_see_and_revoke_other_peoples_tokens(admin_client):
    token = create_token(User.objects.create_user("rita"), "nightly")
    path, outsider = (
        f"/tokens/{ApiToken.objects.get().pk}/revoke/",
        signed_in(User.objects.create_user("otto")),
    )
    assert "nightly" not in outsider.get("/tokens/").text and outsider.post(path).status_code == 404
    assert "Revoke nightly of rita" in admin_client.get("/tokens/").text and works(token)
    admin_client.post(path)
    assert not works(token)


def test_the_last_superuser_stays(admin_client, admin_user):
    User.objects.create_superuser("away", password=NEW, is_active=False)
    path = f"/admin/auth/user/{admin_user.pk}"
    for flag in ROLE:
        assert LAST_SUPERUSER in set_role(admin_client, admin_user, *set(ROLE) - {flag}).text
    disable = {"usable_password": "false", "unset-password": "1"}
    assert LAST_SUPERUSER in admin_client.post(f"{path}/password/", disable).text
    assert admin_client.post(f"{path}/delete/", {"post": "yes"}).status_code == 403
    everyone = {"action": "delete_selected", "_selected_action": admin_user.pk, "post": "yes"}
    admin_client.post("/admin/auth/user/", everyone)
    assert User.objects.filter(pk=admin_user.pk, **dict.fromkeys(ROLE, True)).exists()
    set_role(admin_client, User.objects.get(username="away"), *ROLE)
    assert set_role(admin_client, admin_user, "is_active").status_code == 302
    assert not User.objects.get(pk=admin_user.pk).is_superuser
