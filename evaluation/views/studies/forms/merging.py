"""Keeping both tabs' work when a form is sent after another tab has changed what it shows."""

import json
from typing import Any

from django import forms
from django.http import QueryDict

#: Each field's values, as a browser sends them.
Values = dict[str, list[str]]


class MergingForm(forms.Form):
    """A form whose page sends back, in `base`, the stored values that it was showing.

    A field that was left alone takes the value that is stored now. One that both tabs changed is refused
    once, with the other tab's value in the message.
    """

    def stored_values(self) -> Values:
        return {
            name: as_sent(field, field.prepare_value(self.initial.get(name)))
            for name, field in self.fields.items()
            if not isinstance(field, forms.FileField)
        }

    @property
    def base(self) -> str:
        return json.dumps(self.stored_values())

    def realign(self, base: Values, typed: Values) -> None:
        """Move numbered fields to the rows that they stand for now, in both `base` and `typed`."""

    def amend(self) -> None:
        """Change the sent values as a button asks, once they are up to date."""

    def full_clean(self) -> None:
        conflicts = self._merge(base) if self.is_bound and (base := read_base(self.data)) else {}
        if self.is_bound:
            self.amend()
        super().full_clean()
        self.clashes = [name for name in conflicts if name in self.fields and not self[name].is_hidden]
        for name in self.clashes:
            values = conflicts[name]
            other = f"changed this to “{', '.join(values)}”" if values else "cleared this"
            self.add_error(name, f"Another tab has {other}. Save again to keep what is here.")

    def _merge(self, base: Values) -> Values:
        """Bring the sent values up to date, and return the stored ones that conflict with them."""
        assert isinstance(self.data, QueryDict)
        typed = {name: _tidy(self.data.getlist(name)) for name in {*base, *self.fields}}
        self.realign(base, typed)
        self.data, conflicts = self.data.copy(), {}
        for name, now in self.stored_values().items():
            before, mine = base.get(name, []), typed.get(name, [])
            self.data.setlist(name, now if mine == before else mine)
            if before != mine != now != before:
                conflicts[name] = now
        return conflicts


def read_base(data: Any) -> Values:
    """Return the values that the page was showing, or none if it did not say."""
    try:
        return {name: _tidy(values) for name, values in json.loads(data.get("base", "{}")).items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def as_sent(field: forms.Field, value: Any) -> list[str]:
    if isinstance(field.widget, forms.CheckboxInput):
        return ["on"] if value else []
    return _tidy([str(each) for each in (value if isinstance(value, list) else [value]) if each is not None])


def _tidy(values: list[str]) -> list[str]:
    return sorted(filter(None, (value.replace("\r\n", "\n").strip() for value in values)))
