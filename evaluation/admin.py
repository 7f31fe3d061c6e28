"""Django's admin: accounts, and a read-only view of the data. Changes go through the site and its log."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from evaluation import models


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


class Accounts(UserAdmin):
    """Regen's roles are two flags, so Django's groups and permissions are left out."""

    fieldsets = [
        (None, {"fields": ["username", "password", "email"]}),
        ("Role", {"fields": ["is_active", "is_staff", "is_superuser"]}),
    ]
    list_display = ["username", "email", "is_active", "is_staff", "last_login"]
    list_filter = ["is_active", "is_staff"]


COLUMNS = {
    models.Study: ["slug", "title", "state", "simulated", "launched_at"],
    models.StudyEvent: ["at", "study", "actor", "action", "detail"],
    models.System: ["name", "study", "kind"],
    models.Item: ["key", "study", "sampled", "text"],
    models.Output: ["id", "system", "item", "text"],
    models.Gold: ["key", "study", "text_a", "text_b", "answer"],
    models.Judge: ["pseudonym", "study", "ending", "regular_answers", "excluded_reason"],
    models.Assignment: ["id", "judge", "number", "kind", "state", "seat"],
    models.Judgement: ["id", "assignment", "choice", "answered_at", "undone_at"],
    models.Job: ["id", "study", "kind", "state", "attempts", "error"],
}

admin.site.site_header = admin.site.site_title = "Regen accounts and data"
admin.site.unregister([Group, User])
admin.site.register(User, Accounts)
for model, columns in COLUMNS.items():
    admin.site.register(model, Inspection, list_display=columns)
