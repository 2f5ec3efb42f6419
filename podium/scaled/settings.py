"""The settings that differ in the scaled mode."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import environ

from podium.data import SetupError

NEEDED = ("REDIS_URL", "PODIUM_S3_URL", "PODIUM_SECRET_KEY")
LIBRARIES = ("psycopg", "psycopg_pool", "channels_redis", "storages", "boto3")
MIN_KEY_LENGTH = 50
CONNECTIONS_A_WEB_PROCESS = 10
MAX_RATE_KEYS = 100_000  # that one process counts in its own memory


def scaled(env: environ.Env, lease_seconds: float) -> dict[str, Any]:
    """Raises SetupError."""
    if not all(map(find_spec, LIBRARIES)):
        raise SetupError(
            "DATABASE_URL is set, which needs more libraries. Install Podium as `podium[scaled]`."
        )
    if unset := [name for name in NEEDED if not env.str(name, default="")]:
        raise SetupError(f"DATABASE_URL is set, so the scaled mode also needs {', '.join(unset)}.")
    if len(key := env.ENVIRON["PODIUM_SECRET_KEY"].strip()) < MIN_KEY_LENGTH:
        raise SetupError(
            f"PODIUM_SECRET_KEY needs {MIN_KEY_LENGTH} characters. Make one with `openssl rand -hex 32`."
        )
    is_https = env.bool("PODIUM_HTTPS", default=True)
    return {
        "SECRET_KEY": key,
        "DATABASES": {"default": _database(env, lease_seconds)},
        **_on_redis(env.ENVIRON["REDIS_URL"].strip()),
        "FILES": _store(env),
        **dict.fromkeys(["SECURE_SSL_REDIRECT", "SESSION_COOKIE_SECURE", "CSRF_COOKIE_SECURE"], is_https),
        "SECURE_REDIRECT_EXEMPT": ["^(healthz|readyz|metrics)$"],
        "SECURE_HSTS_SECONDS": 30
        * 86400
        * is_https,  # too short for the browsers' preload list, which is for good
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }


def _database(env: environ.Env, lease_seconds: float) -> dict[str, Any]:
    if urlsplit(url := env.ENVIRON["DATABASE_URL"].strip()).scheme not in ("postgres", "postgresql"):
        raise SetupError("DATABASE_URL must begin with postgresql://. Unset it to use the data folder.")
    database = env.db_url_config(url, engine="podium.scaled.postgresql")
    role = env.str("PODIUM_ROLE", default="")
    # A process that stalls with a competition's lock, or whose machine is gone, must lose it.
    patience = {"web": 300, "worker": 3 * lease_seconds, "clock": 3 * lease_seconds}.get(role, 0)
    options: dict[str, Any] = {
        "connect_timeout": 5,
        # Compiling a query over a large event takes longer than running it.
        "options": f"-c idle_in_transaction_session_timeout={patience:.0f}s -c jit=off",
        "keepalives_idle": 30,
    }
    if role == "web":  # where each request has a thread of its own
        options["pool"] = {"min_size": 2, "max_size": CONNECTIONS_A_WEB_PROCESS, "timeout": 10}
    return dict(
        database,
        CONN_HEALTH_CHECKS=True,
        CONN_MAX_AGE=0 if role == "web" else None,
        OPTIONS=options | database.get("OPTIONS", {}),
    )


def _on_redis(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in ("redis", "rediss"):
        raise SetupError("REDIS_URL must begin with redis:// or rediss://.")
    quick = {"socket_connect_timeout": 1, "socket_timeout": 2}
    cache = {"BACKEND": "podium.scaled.cache.Cache", "LOCATION": url, "OPTIONS": quick}
    return {
        "CACHES": {
            "default": cache | {"max_entries": MAX_RATE_KEYS},
            "boards": cache | {"KEY_PREFIX": "boards"},
        },
        "PODIUM_PENDING_UPLOADS": "podium.scaled.pending_uploads.RedisList",
        "CHANNEL_LAYERS": {
            "default": {
                "BACKEND": "channels_redis.core.RedisChannelLayer",
                # It waits 5 s for a message, so its socket must wait longer.
                "CONFIG": {"hosts": [{"address": url, **quick, "socket_timeout": 8}], "group_expiry": 60},
            }
        },
        "CELERY_BROKER_URL": url,
        "CELERY_BROKER_TRANSPORT": None,
        # Unlike the cache and the channel layer, kombu accepts any certificate unless it is told otherwise.
        "CELERY_BROKER_USE_SSL": urlsplit(url).scheme == "rediss" and {"ssl_cert_reqs": "required"},
        # Leases make up for lost messages. An acknowledgement that Redis misses would idle a slot for good.
        "CELERY_BROKER_TRANSPORT_OPTIONS": {
            **quick,
            "socket_timeout": 8,
            "max_retries": 0,
            "ack_emulation": False,
        },
    }


def _store(env: environ.Env) -> dict[str, Any]:
    address = urlsplit(env.ENVIRON["PODIUM_S3_URL"].strip())
    bucket, _, folder = address.path.strip("/").partition("/")
    if address.scheme not in ("http", "https") or not bucket:
        raise SetupError(
            "PODIUM_S3_URL must name the endpoint and the bucket, as in https://s3.example.org/podium."
        )
    given = {"access_key": "KEY", "secret_key": "SECRET", "region_name": "REGION"}
    options = {name: env.ENVIRON.get(f"PODIUM_S3_{word}") or None for name, word in given.items()}
    place = {
        "endpoint_url": f"{address.scheme}://{address.netloc}",
        "bucket_name": bucket,
        "location": folder,
    }
    return {"BACKEND": "podium.scaled.store.Store", "OPTIONS": options | place}
