"""Keeps one competition's broken plugin from stopping the others' clocks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from competitions.models import Phase
from competitions.plugins.plugin_set import Stopped

logger = logging.getLogger(__name__)
_complaints: dict[tuple[str, int], str] = {}


@contextmanager
def starting(what: str, phase: Phase) -> Iterator[None]:
    """Logs a failure in place of raising it: a lasting one once, and not every second."""
    key = what, phase.pk
    try:
        yield
    except Stopped:
        pass
    except Exception as error:
        if _complaints.get(key) != repr(error):
            logger.exception("The %s of %s could not start.", what, phase.competition)
        _complaints[key] = repr(error)
    else:
        _complaints.pop(key, None)
