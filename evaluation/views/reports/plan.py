"""Planning a study's size and cost."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from regen_core.errors import InputError
from regen_core.report.planning import SETTINGS, describe_plan, plan_table

#: The first few settings are always shown; the rest are assumptions, folded away.
MAIN_SETTINGS = 10


class PlanForm(forms.Form):
    def __init__(self, query: QueryDict) -> None:
        defaults = {setting.name: setting.default for setting in SETTINGS}
        super().__init__(defaults | {name: text for name, text in query.items() if text}, label_suffix="")
        for name, kind, _, description in SETTINGS:
            if isinstance(kind, tuple):
                choices = [("", "None"), *zip(kind, map(str.capitalize, kind), strict=True)]
                field: forms.Field = forms.TypedChoiceField(choices=choices, empty_value=None)
            else:
                field = forms.IntegerField() if kind is int else forms.FloatField()
            field.required, field.help_text = False, description
            self.fields[name] = field


@require_safe
@login_required
def plan_page(request: HttpRequest) -> HttpResponse:
    from regen_core.stats.planning import PlanRequest, plan_study

    form = PlanForm(request.GET)
    fields = list(form)
    assumptions = zip(fields[MAIN_SETTINGS:], SETTINGS[MAIN_SETTINGS:], strict=True)
    context: dict[str, object] = {"main": fields[:MAIN_SETTINGS], "assumptions": fields[MAIN_SETTINGS:]}
    if form.is_valid():
        try:
            plan = plan_study(PlanRequest(**form.cleaned_data))
        except InputError as error:
            context["error"] = error
        else:
            context |= {"plan": plan, "sentences": describe_plan(plan), "table": plan_table(plan)}
    context["changed"] = any(
        field.errors or form.cleaned_data[field.name] != setting.default for field, setting in assumptions
    )
    return render(request, "reports/plan.html", context)
