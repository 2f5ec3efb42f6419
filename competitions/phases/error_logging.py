"""Keeps one competition's broken plugin from stopping the periodic tasks of the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from competitions.models import Phase
from competitions.plugins.plugin_set import Stopped

logger = logging.getLogger(__name__)
_last_errors: dict[tuple[str, int], str] = {}


@contextmanager
def logging_errors(what: str, phase: Phase) -> Iterator[None]:
    """Log an exception instead of raising it. A repeated error is logged once, not every second."""
    key = what, phase.pk
    try:
        yield
    except Stopped:
        pass
    except Exception as error:
        if _last_errors.get(key) != repr(error):
            logger.exception("The %s of %s could not start.", what, phase.competition)
        _last_errors[key] = repr(error)
    else:
        _last_errors.pop(key, None)
