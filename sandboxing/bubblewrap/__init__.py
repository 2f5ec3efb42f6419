"""The default sandbox: Linux namespaces, set up by bubblewrap."""

from sandboxing.bubblewrap.process import BubblewrapProcess
from sandboxing.contract import Process, Program, Sandbox


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def start(self, program: Program) -> Process:
        return BubblewrapProcess(program)
