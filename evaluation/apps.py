from django.apps import AppConfig
from django.db.models.signals import pre_save


class EvaluationConfig(AppConfig):
    name = "evaluation"
    verbose_name = "Regen"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from evaluation.site.accounts import end_access

        pre_save.connect(end_access, "auth.User")
