"""Pages that set studies up and run them."""

from django.urls import path

from evaluation.views.studies import actions, dashboard, listing

urlpatterns = [
    path("studies/", listing.studies_page, name="studies"),
    path("studies/<slug:slug>/", dashboard.overview_page, name="study"),
    path("studies/<slug:slug>/progress/", dashboard.progress_fragment, name="study-progress"),
    path("studies/<slug:slug>/actions/<slug:action>/", actions.act, name="study-action"),
    path("studies/<slug:slug>/study.toml", dashboard.toml_download, name="study-toml"),
    path("studies/<slug:slug>/study.zip", dashboard.bundle_download, name="study-bundle"),
]
