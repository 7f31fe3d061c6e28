"""`regen user`: accounts, for a server that has no admin yet."""

import secrets
import sys

import click
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize

from evaluation.site.database import migrate
from regen_core.errors import InputError

password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input, rather than making one."
)


@click.group("user")
def command() -> None:
    """Add accounts and reset passwords. Judges need no account."""


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="May configure studies and manage accounts. Others only read.")
@password_option
def add(name: str, admin: bool, password_stdin: bool) -> None:
    """Add an account, and print its password."""
    migrate()
    if User.objects.filter(username=name).exists():
        raise InputError(
            f"There is already an account “{name}”.", "`regen user reset` gives it a new password."
        )
    save_with_password(User(username=name, is_staff=admin, is_superuser=admin), password_stdin)


@command.command()
@click.argument("name")
@password_option
def reset(name: str, password_stdin: bool) -> None:
    """Give an account a new password, and print it. Ends its sessions, API tokens and sign-in lock."""
    migrate()
    if not (user := User.objects.filter(username=name).first()):
        raise InputError(f"There is no account “{name}”.", "`regen user add` makes one.")
    tokens = user.api_tokens.count()
    save_with_password(user, password_stdin)
    if tokens:
        click.echo(f"Revoked {tokens} API token{pluralize(tokens)}.", err=True)
    if not user.is_active:
        click.echo("The account is inactive. It can sign in once an admin ticks Active.", err=True)


def save_with_password(user: User, from_stdin: bool) -> None:
    password = sys.stdin.readline().rstrip("\r\n") if from_stdin else secrets.token_hex(10)
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages), "Choose another.") from None
    user.save()
    click.echo(f"User:     {user.username}" + ("" if from_stdin else f"\nPassword: {password}"))
