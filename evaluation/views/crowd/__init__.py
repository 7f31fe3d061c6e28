"""A study's judges and their pay."""

from django.urls import path

from evaluation.views.crowd import judges, payments

STUDY = "studies/<slug:slug>/"

urlpatterns = [
    path(f"{STUDY}judges/", judges.judges_page, name="judges"),
    path(f"{STUDY}judges/<slug:pseudonym>/", judges.judge_page, name="judge-standing"),
    path(f"{STUDY}invitations/", judges.invitations, name="invitations"),
    path(f"{STUDY}payments/", payments.payments_page, name="payments"),
    path(f"{STUDY}payments/<int:number>/", payments.batch_page, name="payment-batch"),
    path(f"{STUDY}participants/<slug:digest>/", payments.participant_page, name="participant"),
]
