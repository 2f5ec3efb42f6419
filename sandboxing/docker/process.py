"""The host's side of one container."""

import json
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from docker import APIClient
from docker.errors import NotFound

from sandboxing import seccomp
from sandboxing.channel import Channel, ChannelClosed
from sandboxing.contract import Effort, Exit, Limit, Process, Program, SandboxFailure
from sandboxing.docker import messages
from sandboxing.docker.attachment import Attachment
from sandboxing.docker.engine import engine_errors
from sandboxing.files import walk
from sandboxing.piped import KILLED

WARDEN_SECONDS = 30
PIECE_BYTES = 1 << 20


class DockerProcess(Process):
    """Takes over a container that is created but not started, and removes it whatever happens."""

    def __init__(self, api: APIClient, container: str, program: Program, groups: list[int]) -> None:
        self._api = api
        self._container = container
        self._limits = program.limits
        self._attachment: Attachment | None = None
        self._output_ended = False
        self._unread: deque[bytes] = deque()  # output that arrived while waiting for an EFFORT reply
        self._exit: Exit | None = None
        try:
            self._start(program, groups)
        except BaseException:
            self._remove()
            raise

    def _start(self, program: Program, groups: list[int]) -> None:
        with engine_errors():
            streams = dict.fromkeys(["stdin", "stdout", "stderr", "stream"], 1)
            self._attachment = Attachment(self._api.attach_socket(self._container, streams))
            self._api.start(self._container)
        self._warden = Channel(self._attachment)
        try:
            for tag, body in _startup_messages(program, groups):
                self._warden.send(tag, body, time.monotonic() + WARDEN_SECONDS)
            self._warden.receive(0, time.monotonic() + WARDEN_SECONDS)
        except (ChannelClosed, TimeoutError):
            raise SandboxFailure(f"The container did not start. {self._attachment.errors.text()}") from None

    def write(self, data: bytes, deadline: float) -> None:
        if data:
            self._send_input(data, deadline)

    def close_input(self) -> None:
        with suppress(BrokenPipeError):
            self._send_input(b"", 0)

    def _send_input(self, data: bytes, deadline: float) -> None:
        if self._exit:
            raise BrokenPipeError
        try:
            # The warden takes input as it comes. Half a message would garble all that follows it.
            self._warden.send(messages.INPUT, data, max(deadline, time.monotonic() + WARDEN_SECONDS))
        except ChannelClosed:
            raise BrokenPipeError from None

    def read(self, deadline: float) -> bytes:
        data = b""
        if self._unread and not self._exit:
            data = self._unread.popleft()
        elif not self._output_ended:
            with suppress(ChannelClosed):  # `stop` finds out why
                _, data = self._warden.receive(messages.MAX_BYTES, deadline)
        self._output_ended = not data
        return data

    def effort(self) -> Effort:
        if self._exit:
            return Effort(0, False)
        deadline = time.monotonic() + WARDEN_SECONDS
        try:
            self._warden.send(messages.EFFORT, b"", deadline)
            while (message := self._warden.receive(messages.MAX_BYTES, deadline))[0] != messages.EFFORT:
                self._unread.append(message[1])
        except ChannelClosed:  # `stop` finds out why
            return Effort(0, False)
        except TimeoutError:
            raise SandboxFailure("The container's warden does not answer.") from None
        return Effort(*json.loads(message[1]))

    def stop(self, grace_seconds: float = 0) -> Exit:
        if self._exit is None:
            try:
                self._exit = self._ask_warden(grace_seconds) or self._ask_engine()
            finally:
                self._exit = self._exit or _killed(None, 0)
                self._output_ended = True
                self._remove()
        return self._exit

    def _ask_warden(self, grace_seconds: float) -> Exit | None:
        deadline = time.monotonic() + grace_seconds + WARDEN_SECONDS
        with suppress(ChannelClosed, TimeoutError):
            self._warden.send(messages.STOP, str(grace_seconds).encode(), deadline)
            outputs: dict[str, bytearray] = {}
            while True:
                match self._warden.receive(messages.MAX_BYTES, deadline):
                    case messages.FILE, name:
                        content = outputs[name.decode()] = bytearray()
                    case messages.PIECE, piece:
                        content += piece
                    case messages.FAILURE, text:
                        raise SandboxFailure(text.decode())
                    case messages.EXIT, body:
                        files = {name: bytes(each) for name, each in outputs.items()}
                        return messages.unpack_exit(body, files)
        return None

    def _ask_engine(self) -> Exit:
        """Ask the engine why the warden is gone. The program is at fault only if memory ran out."""
        assert self._attachment
        with engine_errors():
            with suppress(OSError):
                self._api.wait(self._container, timeout=5)
            state = self._api.inspect_container(self._container)["State"]
        if not state["OOMKilled"]:
            raise SandboxFailure(f"The container ended without a report. {self._attachment.errors.text()}")
        return _killed(Limit.MEMORY, self._limits.memory_mb)

    def _remove(self) -> None:
        if self._attachment:
            self._attachment.close()
        # The engine may refuse while the container is ending. If it is down, a later `reap` removes it.
        for pause in (0, 0.2, 1):
            time.sleep(pause)
            with suppress(SandboxFailure), engine_errors():
                with suppress(NotFound):
                    self._api.remove_container(self._container, v=True, force=True)
                return


def _killed(limit: Limit | None, peak_memory_mb: float) -> Exit:
    return Exit(code=KILLED, limit=limit, log="", cpu_seconds=0, peak_memory_mb=peak_memory_mb)


def _startup_messages(program: Program, groups: list[int]) -> Iterator[tuple[bytes, bytes]]:
    for target, folder in program.folders.items():
        for name, path in walk(folder):
            yield messages.FOLDER_FILE, json.dumps([path.stat().st_mode & 0o755, f"{target}/{name}"]).encode()
            with path.open("rb") as file:
                while piece := file.read(PIECE_BYTES):
                    yield messages.PIECE, piece
    yield messages.START, messages.pack_program(program, groups, seccomp.sigkill_filter())
