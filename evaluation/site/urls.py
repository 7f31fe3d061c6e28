from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView

handler404 = "evaluation.site.middleware.not_found"
handler500 = "evaluation.site.middleware.server_error"

urlpatterns = [
    path("", include("evaluation.views.judge")),
    path("", include("evaluation.views.media")),
    path("", TemplateView.as_view(template_name="landing.html"), name="landing"),
    path("", include("evaluation.views.accounts")),
    path("", include("evaluation.views.health")),
    path("", include("evaluation.views.crowd")),
    path("", include("evaluation.views.jobs")),
    path("", include("evaluation.views.model_judges")),
    path("", include("evaluation.views.reports")),
    path("", include("evaluation.views.studies")),
    path("", include("evaluation.views.tokens")),
    path("try/", include("evaluation.views.tryit")),
    path("api/", include("evaluation.api")),
    path("admin/", admin.site.urls),
]
