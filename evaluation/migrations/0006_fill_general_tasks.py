"""Any question about any number of outputs, step 2 of 3: fill the general columns from those for pairs."""

from typing import Any

from django.db import migrations
from django.db.models import Case, F, Value, When
from django.db.models.functions import JSONArray, JSONObject

DISPLAY = ("noun", "show_source", "mark_differences", "language", "instructions")


def fill(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("evaluation", name)._base_manager

    for position, column in enumerate(("a_id", "b_id")):
        schema_editor.execute(
            "INSERT INTO evaluation_member (lineup_id, position, system_id) "
            f"SELECT id, {position}, {column} FROM evaluation_lineup"
        )
    rows("Task").filter(first_swapped=True).update(rotation=1)
    rows("Assignment").filter(swapped=True).update(order="10")
    rows("Judgement").update(values=JSONObject(choice=F("choice")))
    choice = Case(When(answer="a", then=Value("1")), When(answer="b", then=Value("2")), default=Value("tie"))
    rows("Gold").update(contents=JSONArray("text_a", "text_b"), expected=JSONObject(choice=choice))
    rows("Gold").filter(automatic=False).update(names=["gold a", "gold b"])
    rows("Gold").filter(automatic=True).update(names=["original", "scrambled"])
    rows("Gold").filter(automatic=True, answer="tie").update(names=["original", "original"])
    for study in rows("Study").all():
        if question := study.rules.pop("question", None):
            display = {key: question.pop(key) for key in DISPLAY}
            asked = {"key": "choice", "kind": "preference", **question}
            study.rules["questionnaire"] = {"questions": [asked], "display": display, "size": 2}
            study.save(update_fields=["rules"])


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0005_add_general_tasks")]
    operations = [migrations.RunPython(fill)]
