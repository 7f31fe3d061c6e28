from importlib.util import find_spec

from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView

urlpatterns = [
    path("", TemplateView.as_view(template_name="landing.html"), name="landing"),
]
for prefix, module in [
    ("", "evaluation.views.judge"),
    ("", "evaluation.views.accounts"),
    ("", "evaluation.views.health"),
    ("", "evaluation.views.crowd"),
    ("", "evaluation.views.reports"),
    ("", "evaluation.views.studies"),
    ("", "evaluation.views.tokens"),
    ("try/", "evaluation.views.tryit"),
    ("api/", "evaluation.api"),
]:
    if (spec := find_spec(module)) and spec.origin:
        urlpatterns.append(path(prefix, include(module)))
urlpatterns.append(path("admin/", admin.site.urls))
