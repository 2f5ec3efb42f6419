"""The connection to the Docker engine that `DOCKER_HOST` names."""

from collections.abc import Iterator
from contextlib import contextmanager

from docker import APIClient
from docker.errors import APIError, DockerException
from docker.utils import kwargs_from_env

from sandboxing.contract import SandboxFailure


@contextmanager
def engine_errors() -> Iterator[None]:
    """Turn any error from the Docker engine into a SandboxFailure."""
    try:
        yield
    except APIError as error:
        raise SandboxFailure(f"The Docker engine refused: {error.explanation}") from error
    except (DockerException, OSError) as error:
        advice = "Start it, let this user use it, or name it in DOCKER_HOST."
        raise SandboxFailure(f"The Docker engine does not answer. {advice}") from error


def connect(timeout_seconds: int = 60) -> APIClient:
    with engine_errors():
        return APIClient(**kwargs_from_env(), version="auto", timeout=timeout_seconds)
