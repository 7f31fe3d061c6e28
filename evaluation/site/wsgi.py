import os

from django.core.cache import close_caches
from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evaluation.site.settings")

application = get_wsgi_application()

# Connections last, and are checked as each request starts. No cache holds one.
request_finished.disconnect(close_old_connections)
request_finished.disconnect(close_caches)
