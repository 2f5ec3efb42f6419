"""The real settings, on a throwaway data folder. Tests call the worker's task themselves."""

import atexit
import os
import shutil
import tempfile
from unittest import mock

_folder = tempfile.mkdtemp(prefix="podium-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# No test may reach a real event's data through the developer's own environment.
os.environ.pop("DATABASE_URL", None)
os.environ.pop("PODIUM_EMAIL_URL", None)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

with mock.patch.dict(os.environ, PODIUM_DATA=_folder):
    from podium.settings import *  # noqa: F403

os.environ["PODIUM_CACHE"] = f"{_folder}/cache"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SESSION_COOKIE_AGE = 100 * 365 * 86400  # tests move the clock by years
PODIUM_BOARD_KEPT_SECONDS = 0  # or a page could seem to hide what it shows; the real servers keep theirs
WHITENOISE_AUTOREFRESH = True

# No test may reach a real provider through the developer's own environment.
PODIUM_REVIEW = PODIUM_PROVIDER = None
os.environ.pop("PODIUM_REVIEW_URL", None)
os.environ.pop("PODIUM_PROVIDER_URL", None)
os.environ["PODIUM_WHEELS"] = _folder  # nor a real index
