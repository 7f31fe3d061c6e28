import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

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


def test_accounts_are_made_with_generated_or_strong_passwords(regen):
    made = regen("user", "add", "root", "--admin").stdout
    assert len(made.split()[-1]) == 20 and regen("user", "reset", "root").stdout != made
    assert "already an account" in regen("user", "add", "root").stderr
    assert "too common" in regen("user", "add", "reader", "--password-stdin", input="password\n").stderr
