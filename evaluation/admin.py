"""Django's admin: accounts, and a read-only view of the data. Changes go through the site and its log."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as accounts_admin  # noqa: F401 (registers Group, to be removed below)
from django.contrib.auth.models import Group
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
admin.site.unregister(Group)
for model, columns in COLUMNS.items():
    admin.site.register(model, Inspection, list_display=columns)
