"""Pages that present results."""

from django.urls import path

from evaluation.views.reports import downloads, results

urlpatterns = [
    path("studies/<slug:slug>/results/", results.study_page, name="study-results"),
    path("studies/<slug:slug>/downloads/", downloads.downloads_page, name="study-downloads"),
    path("studies/<slug:slug>/downloads/<slug:format>/", downloads.download, name="study-download"),
    path("example/", results.example_page, name="example"),
    path("results.css", results.stylesheet, name="results-stylesheet"),
]
