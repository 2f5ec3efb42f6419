"""The scaled mode's services, for a test."""

from contextlib import contextmanager

from benchmarks import services
from tests.support.needs import missing


def require(*, with_store=True):
    try:
        services.require(with_store=with_store)
    except services.Missing as lack:
        missing(str(lack))


@contextmanager
def running(*, with_store=True):
    require(with_store=with_store)
    with services.running(with_store=with_store) as started:
        yield started
