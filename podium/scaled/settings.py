"""The settings that differ in the scaled mode."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import environ

from podium.data import SetupError

REQUIRED_VARIABLES = ("REDIS_URL", "PODIUM_S3_URL", "PODIUM_SECRET_KEY")
LIBRARIES = ("psycopg", "psycopg_pool", "channels_redis", "storages", "boto3")
MIN_KEY_LENGTH = 50
HSTS_SECONDS = 30 * 86400  # deliberately too short for the browsers' preload list, which is permanent
CONNECTIONS_PER_WEB_PROCESS = 10
MAX_RATE_KEYS = 100_000  # the most rate-limit counters that one process keeps in memory


def scaled(env: environ.Env, lease_seconds: float) -> dict[str, Any]:
    """Return the settings of the scaled mode. Raises SetupError if a library or a variable is missing."""
    if not all(map(find_spec, LIBRARIES)):
        raise SetupError("DATABASE_URL is set, which needs more libraries. Install `podium[scaled]`.")
    if unset := [name for name in REQUIRED_VARIABLES if not env.str(name, default="")]:
        raise SetupError(f"DATABASE_URL is set, so the scaled mode also needs {', '.join(unset)}.")
    if len(key := env.ENVIRON["PODIUM_SECRET_KEY"].strip()) < MIN_KEY_LENGTH:
        raise SetupError(f"PODIUM_SECRET_KEY needs {MIN_KEY_LENGTH} characters. Try `openssl rand -hex 32`.")
    is_https = env.bool("PODIUM_HTTPS", default=True)
    return {
        "SECRET_KEY": key,
        "DATABASES": {"default": _database(env, lease_seconds)},
        **_redis(env.ENVIRON["REDIS_URL"].strip()),
        "FILES": _store(env),
        **dict.fromkeys(["SECURE_SSL_REDIRECT", "SESSION_COOKIE_SECURE", "CSRF_COOKIE_SECURE"], is_https),
        "SECURE_REDIRECT_EXEMPT": ["^(healthz|readyz|metrics)$"],
        "SECURE_HSTS_SECONDS": HSTS_SECONDS if is_https else 0,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }


def _database(env: environ.Env, lease_seconds: float) -> dict[str, Any]:
    if urlsplit(url := env.ENVIRON["DATABASE_URL"].strip()).scheme not in ("postgres", "postgresql"):
        raise SetupError("DATABASE_URL must begin with postgresql://. Unset it to use the data folder.")
    database = env.db_url_config(url, engine="podium.scaled.postgresql")
    role = env.str("PODIUM_ROLE", default="")
    # A process that stalls or disappears while holding a competition's lock must lose the lock.
    idle_timeout = {"web": 300, "supervisor": 0, "": 0}.get(role, 3 * lease_seconds)
    options: dict[str, Any] = {
        "connect_timeout": 5,
        "keepalives_idle": 30,
    }
    if role == "web":  # each request runs in its own thread
        options["pool"] = {"min_size": 2, "max_size": CONNECTIONS_PER_WEB_PROCESS, "timeout": 10}
    options |= database.get("OPTIONS", {})
    # Compiling a query over a large event takes longer than running it.
    database["SESSION"] = {"idle_in_transaction_session_timeout": f"{idle_timeout:.0f}s", "jit": "off"}
    return dict(database, CONN_HEALTH_CHECKS=True, CONN_MAX_AGE=0 if role == "web" else None, OPTIONS=options)


def _redis(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in ("redis", "rediss"):
        raise SetupError("REDIS_URL must begin with redis:// or rediss://.")
    quick = {"socket_connect_timeout": 1, "socket_timeout": 2}
    # The channel layer waits 5 s for a message, so its socket must wait longer.
    slow = quick | {"socket_timeout": 8}
    cache = {"BACKEND": "podium.scaled.cache.Cache", "LOCATION": url, "OPTIONS": quick}
    caches = {"default": cache | {"max_entries": MAX_RATE_KEYS}, "boards": cache | {"KEY_PREFIX": "boards"}}
    layer = {"hosts": [{"address": url, **slow}], "group_expiry": 60}
    return {
        "CACHES": caches,
        "PODIUM_PENDING_UPLOADS": "podium.scaled.pending_uploads.RedisList",
        "CHANNEL_LAYERS": {"default": {"BACKEND": "channels_redis.core.RedisChannelLayer", "CONFIG": layer}},
        "CELERY_BROKER_URL": url,
        "CELERY_BROKER_TRANSPORT": None,
        # Unlike the cache and the channel layer, kombu accepts any certificate unless it is told otherwise.
        "CELERY_BROKER_USE_SSL": urlsplit(url).scheme == "rediss" and {"ssl_cert_reqs": "required"},
        # Leases make up for lost messages. An acknowledgement that Redis misses would idle a slot for good.
        "CELERY_BROKER_TRANSPORT_OPTIONS": {**slow, "max_retries": 0, "ack_emulation": False},
    }


def _store(env: environ.Env) -> dict[str, Any]:
    address = urlsplit(env.ENVIRON["PODIUM_S3_URL"].strip())
    bucket, _, folder = address.path.strip("/").partition("/")
    if address.scheme not in ("http", "https") or not bucket:
        raise SetupError("PODIUM_S3_URL must name the endpoint and the bucket: https://HOST/BUCKET.")
    given = {"access_key": "KEY", "secret_key": "SECRET", "region_name": "REGION"}
    options = {name: env.ENVIRON.get(f"PODIUM_S3_{word}") or None for name, word in given.items()}
    options.update(endpoint_url=f"{address.scheme}://{address.netloc}", bucket_name=bucket, location=folder)
    return {"BACKEND": "podium.scaled.store.Store", "OPTIONS": options}
