"""Every setting, read from the environment. docs/deployment.md lists the variables."""

from pathlib import Path
from urllib.parse import urlsplit

from evaluation.site import environment as env

PACKAGE = Path(__file__).resolve().parent.parent

REGEN_HOME = env.home()
REGEN_URL = env.origin("REGEN_URL")
REGEN_PROXIES = env.number("REGEN_PROXIES", 0)
REGEN_ENTRIES_PER_MINUTE = env.number("REGEN_ENTRIES_PER_MINUTE", 300, least=1)
REGEN_LOGIN_ATTEMPTS = env.number("REGEN_LOGIN_ATTEMPTS", 10, least=1)
REGEN_LOG_LEVEL = env.choice("REGEN_LOG_LEVEL", ["info", "debug", "warning", "error"]).upper()
REGEN_NEURAL_MODELS = Path(env.text("REGEN_NEURAL_MODELS") or REGEN_HOME / "neural-models").expanduser()
REGEN_NEURAL_MEGABYTES = env.number("REGEN_NEURAL_MEGABYTES", 2000)

DEBUG = env.flag("REGEN_DEBUG")
SECRET_KEY = env.secret_key(REGEN_HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.names("REGEN_ALLOWED_HOSTS")]
if REGEN_URL:
    ALLOWED_HOSTS.append(urlsplit(REGEN_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [REGEN_URL]
if REGEN_PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if REGEN_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/?$"]
    SECURE_HSTS_SECONDS = env.number("REGEN_HSTS_SECONDS", 31_536_000)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DATABASES = {"default": env.database(REGEN_HOME)}

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT_OPTIONS = env.broker(REGEN_HOME)
# Celery would prefer the environment's own CELERY_BROKER_URL, without the options that were added to it.
CELERY_BROKER_READ_URL = CELERY_BROKER_WRITE_URL = CELERY_BROKER_URL
REGEN_EMBEDDED_BROKER = CELERY_BROKER_URL.startswith("filesystem")
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_LOST_WAIT = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

INSTALLED_APPS = [
    "evaluation",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
]
MIDDLEWARE = [
    "evaluation.site.middleware.RedirectLoops",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "evaluation.site.middleware.ContentSecurityPolicy",
    "evaluation.site.middleware.Outages",
    "evaluation.site.middleware.Sessions",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "evaluation.site.middleware.Authentication",
    "evaluation.site.middleware.Messages",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "evaluation.site.urls"
WSGI_APPLICATION = "evaluation.site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package, where APP_DIRS finds them.
        "DIRS": [] if (PACKAGE / "templates").is_dir() else [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
# Served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0 if DEBUG else 600
MEDIA_ROOT = Path(env.text("REGEN_FILES") or REGEN_HOME / "files")
STORAGES = {
    "default": {"BACKEND": "evaluation.site.backends.files.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# A study can have a hundred systems, each with its own file and fields.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
DATA_UPLOAD_MAX_NUMBER_FILES = 200

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/studies/"
LOGOUT_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"tokens": {"()": "evaluation.site.logs.HideTokens"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["tokens"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}},
}
