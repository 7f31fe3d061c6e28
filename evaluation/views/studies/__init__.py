"""Pages that set studies up and run them."""

from django.urls import path

from evaluation.views.studies import actions, added, columns, dashboard, listing, new, review, steps, system

urlpatterns = [
    path("studies/", listing.studies_page, name="studies"),
    path("studies/new/", new.new_page, name="new-study"),
    path("studies/<slug:slug>/", dashboard.overview_page, name="study"),
    path("studies/<slug:slug>/progress/", dashboard.progress_fragment, name="study-progress"),
    path("studies/<slug:slug>/actions/<slug:action>/", actions.act, name="study-action"),
    path("studies/<slug:slug>/added/", added.added_page, name="study-added"),
    path("studies/<slug:slug>/study.toml", dashboard.toml_download, name="study-toml"),
    path("studies/<slug:slug>/study.zip", dashboard.bundle_download, name="study-bundle"),
    path("studies/<slug:slug>/setup/review/", review.review_page, name="study-review"),
    path("studies/<slug:slug>/setup/<slug:step>/", steps.step_page, name="study-step"),
    path("studies/<slug:slug>/tables/<int:file>/", columns.columns_page, name="study-columns"),
    path("studies/<slug:slug>/systems/<int:position>/", system.system_page, name="study-system"),
    path("studies/<slug:slug>/systems/new/<slug:kind>/", system.new_system_page, name="study-new-system"),
]
