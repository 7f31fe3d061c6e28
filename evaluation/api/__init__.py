"""The JSON API. docs/api.md introduces it, and /api/docs describes every route."""

from django.urls import path

from evaluation.api.root import api

urlpatterns = [path("", api.urls)]
