"""An admin with a browser that runs no JavaScript: forms go back as the page filled them in."""

import lxml.html
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from evaluation.models import Study


def attach(files):
    return [SimpleUploadedFile(n, t.encode() if isinstance(t, str) else t) for n, t in files.items()]


class Admin:
    def __init__(self):
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(User.objects.get_or_create(username="admin", is_staff=True)[0])

    def open(self, path):
        return self._take(self.client.get(path, follow=True))

    def _take(self, response):
        self.status, self.path = response.status_code, response.request["PATH_INFO"]
        self.query = response.request["QUERY_STRING"]
        self.page = lxml.html.fromstring(response.content.decode())
        self.text = " ".join(self.page.find(".//main").text_content().split())
        return self

    def press(self, label, **typed):
        """Sends the form of the first button with that label. False clears a tick."""
        button = self._find("button", label)
        form, fields = next(button.iterancestors("form")), {}
        assert set(typed) <= set(form.xpath(".//@name")), "the form has no such field"
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        if button.get("name"):
            fields[button.get("name")] = button.get("value", "")
        fields = {name: value for name, value in (fields | typed).items() if value is not False}
        return self._take(self.client.post(form.action or f"{self.path}?{self.query}", fields, follow=True))

    def follow(self, label):
        return self.open(self._find("a", label).get("href"))

    def _find(self, tag, label):
        found = self.page.find(".//main").iter(tag)
        return next(each for each in found if each.get("aria-label", each.text_content()).startswith(label))

    def value(self, name):
        return self.page.xpath("//*[@name=$name]", name=name)[0].value

    def start(self, files, title="S", **typed):
        return self.open("/studies/new/").press("Continue", uploads=attach(files), title=title, **typed)

    def step(self, name):
        self.open(f"/studies/s/setup/{name}/")
        return self.press("Import and review") if "Import and review" in self.text else self

    @property
    def study(self):
        return Study.objects.get(slug="s")
