"""For load balancers and monitors."""

import logging

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.generation.status import worker_is_alive

logger = logging.getLogger(__name__)


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Judging needs only the database, so a missing worker is reported but does not fail the check."""
    try:
        worker = worker_is_alive()
    except Error as error:
        logger.error("The database cannot be reached: %s", str(error).strip())
        return JsonResponse({"status": "down", "database": False, "worker": None}, status=503)
    return JsonResponse({"status": "ok", "database": True, "worker": worker})


urlpatterns = [re_path(r"^health/?$", health, name="health")]
