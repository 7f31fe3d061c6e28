"""Django's admin: accounts, and a read-only view of the data. Changes go through the site and its log."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from evaluation import models
from evaluation.site.accounts import is_last_superuser

ROLE = ["is_active", "is_staff", "is_superuser"]
LAST_SUPERUSER = "No other account could manage accounts. Make another one staff and superuser first."


class Inspection(admin.ModelAdmin):
    show_full_result_count = False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class AccountForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        if not all(map(self.cleaned_data.get, ROLE)) and is_last_superuser(self.instance):
            raise ValidationError(LAST_SUPERUSER)


class PasswordForm(AdminPasswordChangeForm):
    def clean(self) -> None:
        super().clean()
        if not self.cleaned_data["set_usable_password"] and is_last_superuser(self.user):
            self.add_error("usable_password", LAST_SUPERUSER)


class Accounts(UserAdmin):
    """Regen's roles are two flags, so Django's groups and permissions are left out."""

    fieldsets = [
        (None, {"fields": ["username", "password", "email"]}),
        ("Role", {"fields": [*ROLE]}),
    ]
    list_display = ["username", "email", "is_active", "is_staff", "last_login"]
    list_filter = ["is_active", "is_staff"]
    form, change_password_form = AccountForm, PasswordForm
    # Deleting several at once could take all the superusers, none of whom is the last.
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and is_last_superuser(obj))

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().user_change_password(request, *args, **kwargs)


COLUMNS = {
    models.Study: ["slug", "title", "state", "simulated", "launched_at"],
    models.StudyEvent: ["at", "study", "actor", "action", "detail"],
    models.System: ["name", "study", "kind"],
    models.Item: ["key", "study", "sampled", "text"],
    models.Output: ["id", "system", "item", "text"],
    models.Gold: ["key", "study", "contents", "expected"],
    models.Judge: ["pseudonym", "study", "ending", "regular_answers", "excluded_reason"],
    models.Assignment: ["id", "judge", "number", "purpose", "state", "seat"],
    models.Judgement: ["id", "assignment", "values", "answered_at", "undone_at"],
    models.Job: ["id", "study", "kind", "state", "attempts", "error"],
}

admin.site.site_header = admin.site.site_title = "Regen accounts and data"
admin.site.unregister([Group, User])
admin.site.register(User, Accounts)
for model, columns in COLUMNS.items():
    admin.site.register(model, Inspection, list_display=columns)
