"""The real settings, on a throwaway data folder. Tests call the worker's task themselves."""

import atexit
import os
import shutil
import tempfile
from unittest import mock

_folder = tempfile.mkdtemp(prefix="podium-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

with mock.patch.dict(os.environ, PODIUM_DATA=_folder):
    from podium.settings import *  # noqa: F403

# A file, not memory, so that threads contend for it as processes do.
DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True

# No test may reach a real provider through the developer's own environment.
PODIUM_REVIEW = None
os.environ.pop("PODIUM_REVIEW_URL", None)
