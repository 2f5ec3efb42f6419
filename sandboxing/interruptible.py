"""A sandbox wrapper that lets another thread kill every program that one run has started."""

import threading
import weakref

from sandboxing.contract import Process, Program, Sandbox, SandboxFailure


class Interruptible(Sandbox):
    name = "interruptible"

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._lock = threading.Lock()
        self._started: weakref.WeakSet[Process] = weakref.WeakSet()
        self._is_interrupted = False

    def start(self, program: Program) -> Process:
        with self._lock:
            if self._is_interrupted:
                raise SandboxFailure("The run was interrupted.")
            self._started.add(process := self._sandbox.start(program))
        return process

    def image_id(self, name: str) -> str:
        return self._sandbox.image_id(name)

    def interrupt(self) -> None:
        with self._lock:
            self._is_interrupted = True
            for process in self._started:
                process.interrupt()
