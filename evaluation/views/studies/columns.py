"""A table's first rows, with a choice of what each column is for."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.config.study import parse_config
from evaluation.config.systems import Texts
from evaluation.models import Study
from evaluation.storage.files import open_files, unused_files
from evaluation.studies.drafts.columns import LABELS, SENTENCE_KEYS, apply_roles, current_roles, guess_roles
from evaluation.studies.drafts.guessing import name_output
from evaluation.studies.drafts.revising import Revision, revising
from evaluation.studies.inputs.materials import table_layout
from evaluation.studies.inputs.texts import ColumnReader
from evaluation.studies.inputs.titles import Role
from evaluation.views.studies.guards import draft_page
from evaluation.views.studies.steps import columns_path, path_context, step_path
from regen_core.errors import InputError
from regen_core.text.tables import Table, is_table

ROWS_SHOWN = 3
COLUMNS_SHOWN = 300


@draft_page
def columns_page(request: HttpRequest, study: Study, file: int) -> HttpResponse:
    name = get_object_or_404(study.files, pk=file).name
    where = _layout(request, study, name)
    context = path_context(study, "systems") | {"name": name, "where": where, "labels": LABELS.items()}
    try:
        with open_files(study) as files:
            table = ColumnReader(files).offered(where)
        if len(table.sheets) > 1:
            context["where"] = where = where.model_copy(update={"sheet": table.sheet})
        roles = _roles(request, study, where, table)
        context |= _preview(table, roles)
        if request.method == "POST":
            with revising(study, f"Columns of {name}", request.user) as revision:
                apply_roles(revision, where, roles, system=name_output(name, roles))
                alike = _apply_to_alike(revision, study, where, roles)
            if alike:
                messages.info(request, f"The same columns are used for {', '.join(alike)}.")
            waiting = [stored.name for stored in unused_files(study) if is_table(stored.name)]
            return redirect(columns_path(study, waiting[0]) if waiting else step_path(study, "systems"))
    except InputError as error:
        context["error"] = error
    return render(request, "studies/columns.html", context, status=400 if "error" in context else 200)


def _apply_to_alike(revision: Revision, study: Study, where: Texts, roles: dict[str, Role]) -> list[str]:
    """Use the waiting tables that have the same columns as further outputs, and return their names."""
    own = {title: Role.UNUSED if role in SENTENCE_KEYS else role for title, role in roles.items()}
    alike: list[str] = []
    for stored in unused_files(study) if Role.OUTPUT in own.values() and not where.sheet else []:
        other = where.model_copy(update={"file": stored.name})
        waiting = stored.name != where.file and is_table(stored.name)
        if waiting and set(ColumnReader(revision.files).offered(other).header) == set(roles):
            apply_roles(revision, other, own, system=name_output(stored.name, own))
            alike.append(stored.name)
    return alike


def _layout(request: HttpRequest, study: Study, name: str) -> Texts:
    """Return the sheet and the header as the address gives them, or else as the study reads them now."""
    if "header" not in request.GET:
        now = table_layout(parse_config(study.config), name)
        return Texts(file=name, sheet=now.sheet, header=now.header)
    header = False if request.GET["header"] == "no" else None
    return Texts(file=name, sheet=request.GET.get("sheet") or None, header=header)


def _roles(request: HttpRequest, study: Study, where: Texts, table: Table) -> dict[str, Role]:
    if request.method != "POST":
        now = current_roles(parse_config(study.config), str(where.file), table)
        return now if now and set(now.values()) != {Role.UNUSED} else guess_roles(table)
    roles = dict.fromkeys(table.header, Role.UNUSED)
    for index, title in enumerate(table.header):
        if (typed := request.POST.get(f"role_{index}")) in LABELS and typed != Role.UNUSED:
            roles[title] = Role(typed)
    return roles


def _preview(table: Table, roles: dict[str, Role]) -> dict[str, Any]:
    columns = [
        {
            "title": title,
            "role": roles[title],
            "cells": [cells[index] for _, cells in table.rows[:ROWS_SHOWN]],
        }
        for index, title in enumerate(table.header[:COLUMNS_SHOWN])
    ]
    return {"table": table, "columns": columns}
