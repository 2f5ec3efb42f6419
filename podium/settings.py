"""Django's settings. What an operator may change comes from the environment."""

import warnings
from pathlib import Path

import environ
from pythonjsonlogger.core import RESERVED_ATTRS

from competitions.plugins.extension_apps import EXTENSIONS, disabled_extensions, extension_apps
from podium import data
from podium.log_redaction import without_tokens
from podium.mail_settings import mail_settings
from podium.scaled.settings import MAX_RATE_KEYS, scaled
from podium.web.sign_in_providers import sign_in_providers
from sandboxing.endpoint import Endpoint

env = environ.Env()

DATA = data.folder()
PODIUM_SANDBOX = env.str("PODIUM_SANDBOX", default="auto")
PODIUM_LEASE_SECONDS = env.float("PODIUM_LEASE_SECONDS", default=20)
PODIUM_SMALL_BOARD_RESULTS = env.int("PODIUM_SMALL_BOARD_RESULTS", default=500)
PODIUM_MAX_REQUEST_MB = env.int("PODIUM_MAX_REQUEST_MB", default=25)
PODIUM_REVIEW = Endpoint.from_environment("PODIUM_REVIEW")
PODIUM_PROVIDER = Endpoint.from_environment("PODIUM_PROVIDER")
PODIUM_SIGN_UP = env.bool("PODIUM_SIGN_UP", default=True)
PODIUM_DRAIN_SECONDS = env.float("PODIUM_DRAIN_SECONDS", default=600)
PODIUM_CLIENT_SOURCE = env.str("PODIUM_CLIENT_SOURCE", default="")
PODIUM_METRICS_TOKEN = env.str("PODIUM_METRICS_TOKEN", default="")
PODIUM_JSON_LOG = env.bool("PODIUM_JSON_LOG", default=data.is_scaled())
PODIUM_BOARD_KEPT_SECONDS = 10
PODIUM_BOARD_STORE = "leaderboards.store"
PODIUM_PENDING_UPLOADS = "competitions.submissions.pending_uploads.FolderList"

if unknown := disabled_extensions() - set(EXTENSIONS.names()):
    raise ValueError(f"PODIUM_DISABLED_EXTENSIONS names {min(unknown)!r}, which is not installed")

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *map(str.strip, env.list("PODIUM_HOSTS", default=[]))]
# Links in mail and webhooks are made outside any request.
_NAMED = next(
    (f"https://{host}" for host in ALLOWED_HOSTS[3:] if host[:1] not in "*."), "http://localhost:8000"
)
PODIUM_URL = env.str("PODIUM_URL", default=_NAMED).strip().rstrip("/")
if not PODIUM_URL.startswith(("http://", "https://")):
    raise data.SetupError("PODIUM_URL must be the site's address, such as https://contest.example.org.")
PODIUM_WEBHOOK_NETWORKS = data.networks("PODIUM_WEBHOOK_NETWORKS")
CSRF_FAILURE_VIEW = "podium.urls.stale_form"
ROOT_URLCONF = "podium.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "podium.web.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.openid_connect",
    "competitions",
    "leaderboards",
    "podium.web.apps.WebConfig",
    *extension_apps().values(),
]
MIDDLEWARE = [
    "podium.web.request_metrics.naming_route",
    "podium.web.middleware.probes_by_address",
    "podium.web.middleware.utf8_only",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "podium.web.middleware.content_policy",
    "podium.web.middleware.no_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "podium.web.middleware.StoppedPage",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent.parent / "templates"],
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
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
PODIUM_MAIL = False
globals().update(mail_settings(env.ENVIRON.get("PODIUM_EMAIL_URL", "").strip(), PODIUM_URL))
ACCOUNT_ADAPTER = "podium.web.accounts.Accounts"
ACCOUNT_CHANGE_EMAIL = True  # an account has one address
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Podium] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_PREVENT_ENUMERATION = "strict"
ACCOUNT_USERNAME_BLACKLIST = ["admin", "example-maintainer"]
ACCOUNT_SESSION_REMEMBER = True
# The limits are high because a whole venue may share one IP address.
ACCOUNT_RATE_LIMITS = {"login": "600/m/ip", "signup": "300/m/ip", "login_failed": "120/m/ip,5/300s/key"}
SOCIALACCOUNT_ADAPTER = "podium.web.accounts.ProviderAccounts"
SOCIALACCOUNT_PROVIDERS = sign_in_providers()

DATABASES = {"default": data.sqlite(DATA / data.DATABASE)}
FILES = {"BACKEND": "competitions.blobs.DurableStorage", "OPTIONS": {"location": DATA / "files"}}
# The default cache counts requests for the rate limits, so it must hold every key of the last few minutes.
_IN_MEMORY = "django.core.cache.backends.locmem.LocMemCache"
CACHES = {
    "default": {"BACKEND": _IN_MEMORY, "LOCATION": "default", "OPTIONS": {"MAX_ENTRIES": MAX_RATE_KEYS}},
    "boards": {"BACKEND": _IN_MEMORY, "LOCATION": "boards"},
}
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the packages, so there is nothing to collect
# Files are read whole under ASGI, which is right for ones this small.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

CELERY_BROKER_URL = "filesystem://localhost"
CELERY_BROKER_TRANSPORT = "podium.broker:Transport"
CELERY_BROKER_TRANSPORT_OPTIONS = {
    **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(DATA / "broker")),
    "polling_interval": 0.05,
}
CELERY_TASK_DEFAULT_QUEUE = "podium"
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None  # there are none to clean up
CELERY_BEAT_SCHEDULER = "podium.server.clock:Clock"

CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_PUBLISH_RETRY = False  # the sweeper makes up for a lost message, and no request should wait
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_DB_REUSE_MAX = 500

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["competitions.api.authentication.TeamToken"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.MultiPartParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "competitions.api.errors.respond",
    "PAGE_SIZE": 50,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Podium",
    "DESCRIPTION": "Submit entries, and read verdicts and boards.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": f"{STATIC_URL}podium/icon.svg",
}
UNFOLD = {
    "SITE_TITLE": "Podium",
    "SITE_HEADER": "Podium",
    "STYLES": [f"{STATIC_URL}podium/admin.css", f"{STATIC_URL}podium/replays.css"],
    "SCRIPTS": [f"{STATIC_URL}podium/{name}.js" for name in ("once", "drafts", "labels")],
    "SHOW_HISTORY": False,  # the audit log has it
    "SITE_SYMBOL": "leaderboard",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}podium/icon.svg"}],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(process)d %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "reserved_attrs": [*RESERVED_ATTRS, "request", "color_message"],  # a URL may hold a secret
            "timestamp": True,
        },
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "json" if PODIUM_JSON_LOG else "plain",
            "filters": [without_tokens],
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}

if data.is_scaled():
    globals().update(scaled(env, PODIUM_LEASE_SECONDS))
else:
    SECRET_KEY = data.secret_key()
_STATIC_FILES = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
STORAGES = {"default": FILES, "staticfiles": _STATIC_FILES}
