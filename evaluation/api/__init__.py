"""The JSON API. docs/api.md introduces it, and /api/docs describes every route."""

from django.urls import path
from django.views.generic import RedirectView

from evaluation.api.root import api

urlpatterns = [path("", RedirectView.as_view(pattern_name="api:openapi-view")), path("", api.urls)]
