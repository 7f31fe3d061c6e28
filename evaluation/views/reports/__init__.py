"""Pages that present results."""

from django.urls import path

from evaluation.views.reports import analyse, downloads, examples, plan, results

urlpatterns = [
    path("studies/<slug:slug>/results/", results.study_page, name="study-results"),
    path("studies/<slug:slug>/sentences/", examples.examples_page, name="study-sentences"),
    path("studies/<slug:slug>/downloads/", downloads.downloads_page, name="study-downloads"),
    path("studies/<slug:slug>/downloads/<slug:format>/", downloads.download, name="study-download"),
    path("analyse/", analyse.upload_page, name="analyse"),
    path("analyse/<slug:token>/", analyse.analysis_page, name="analysis"),
    path("analyse/<slug:token>/remove/", analyse.remove, name="analysis-remove"),
    path("analyse/<slug:token>/downloads/<slug:format>/", analyse.download, name="analysis-download"),
    path("plan/", plan.plan_page, name="plan"),
    path("example/", results.example_page, name="example"),
    path("results.css", results.stylesheet, name="results-stylesheet"),
]
