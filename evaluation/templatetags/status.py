"""`{% status_badge study %}`"""

from django import template
from django.utils.html import format_html

from evaluation.judging.status import Status, study_status
from evaluation.models import Study

register = template.Library()

LOOKS = {Status.RUNNING: "running", Status.PAUSED: "paused", Status.COMPLETE: "success"}


@register.simple_tag
def status_badge(study: Study) -> str:
    status = study_status(study)
    return format_html('<span class="badge {}">{}</span>', LOOKS.get(status, ""), status.label)
