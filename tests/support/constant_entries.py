"""Skips the sandbox for an entry that only returns a number.

Most tests submit such entries just to get results into the ledger. The queue, the referee, the driver and the
challenge still do all their work, and any other entry is screened and played in a real sandbox.
"""

import re

from podium.plugin import DataPlayer, PythonFile

CONSTANT = re.compile(rb"def score\((?:trial)?\):\n    return (-?\d+)\n")


def skip_sandbox(monkeypatch):
    real_screen, real_player = PythonFile.screen, PythonFile.player

    def screen(kind, entry, sandbox):
        if not CONSTANT.fullmatch(entry.content):
            real_screen(kind, entry, sandbox)

    def player(kind, entry, sandbox, limits):
        if constant := CONSTANT.fullmatch(entry.content):
            return DataPlayer(lambda ask: int(constant[1]))
        return real_player(kind, entry, sandbox, limits)

    monkeypatch.setattr(PythonFile, "screen", screen)
    monkeypatch.setattr(PythonFile, "player", player)
