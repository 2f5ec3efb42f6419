"""`podium run` for a challenge that remote agents play."""

from typing import NoReturn

from podium.cli.local_runner import LocalRunner
from podium.cli.options import stop


class RemoteOnlyRunner(LocalRunner):
    @classmethod
    def of(cls, *arguments: object) -> NoReturn:
        stop("It is played by remote agents. Start `podium serve --demo`, and join a practice round.")
