"""For load balancers and monitors."""

import logging

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evaluation.generation.status import worker_is_alive
from evaluation.site.disk import write_failure

logger = logging.getLogger(__name__)


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Give 503 without the database or room on the disk. Judging needs no worker, so that is only noted."""
    if failure := write_failure():
        logger.error(failure)
    try:
        database, worker = True, worker_is_alive()
    except Error as error:
        logger.error("The database cannot be reached: %s", str(error).strip())
        database, worker = False, None
    ok = database and not failure
    parts = {"database": database, "disk": not failure, "worker": worker}
    return JsonResponse({"status": "ok" if ok else "down", **parts}, status=200 if ok else 503)


urlpatterns = [re_path(r"^health/?$", health, name="health")]
