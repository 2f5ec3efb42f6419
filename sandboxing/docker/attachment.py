"""A container's standard streams, with deadlines, which the SDK's own readers lack."""

import select
import socket
import ssl
import struct
import threading
import time
from typing import Any

from sandboxing import descriptors
from sandboxing.descriptors import PIECE_BYTES
from sandboxing.log import Log

FRAME = struct.Struct(">BxxxI")  # the stream, and the length of what follows
STANDARD_OUTPUT = 1


class Attachment:
    def __init__(self, attached: Any) -> None:
        self._attached = attached  # it keeps the SDK's connection open
        self._socket: socket.socket = getattr(attached, "_sock", attached)
        self._buffer = bytearray()
        self._writing = threading.Lock()  # in a dialogue, one thread writes while another reads
        self.errors = Log()

    def write(self, data: bytes, deadline: float) -> None:
        with self._writing:
            self._socket.settimeout(min(max(deadline - time.monotonic(), 1), 1e6))
            self._socket.sendall(data)

    def read(self, deadline: float) -> bytes:
        while self._fill(FRAME.size, deadline):
            stream, size = FRAME.unpack_from(self._buffer)
            if not self._fill(end := FRAME.size + size, deadline):
                break
            data = bytes(self._buffer[FRAME.size : end])
            del self._buffer[:end]
            if stream != STANDARD_OUTPUT:
                self.errors.append(data)
            elif data:
                return data
        return b""

    def close(self) -> None:
        self._attached.close()
        self._socket.close()

    def _fill(self, size: int, deadline: float) -> bool:
        while len(self._buffer) < size:
            is_decrypted = isinstance(self._socket, ssl.SSLSocket) and self._socket.pending()
            if not (is_decrypted or descriptors.ready(self._socket.fileno(), select.POLLIN, deadline)):
                raise TimeoutError
            try:
                piece = self._socket.recv(PIECE_BYTES)
            except ConnectionError:
                return False
            if not piece:
                return False
            self._buffer += piece
        return True
