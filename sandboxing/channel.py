"""Bounded messages over a process's standard input and output.

A message is its body's length (4 bytes, big-endian), a one-byte tag, and the body.
"""

import struct
from typing import Protocol

HEADER = struct.Struct(">Ic")


class Stream(Protocol):
    """A `Process`, or anything that reads and writes as one does."""

    def read(self, deadline: float) -> bytes: ...

    def write(self, data: bytes, deadline: float) -> None: ...


class ChannelClosed(Exception):
    """The other side ended or closed its stream."""


class MessageTooLarge(Exception):
    """The other side announced a message over the size limit. Its body was not read."""


def framed(tag: bytes, body: bytes) -> bytes:
    return HEADER.pack(len(body), tag) + body


class Channel:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    def send(self, tag: bytes, body: bytes, deadline: float) -> None:
        try:
            self._stream.write(framed(tag, body), deadline)
        except ConnectionError:
            raise ChannelClosed from None

    def receive(self, max_bytes: int, deadline: float) -> tuple[bytes, bytes]:
        """Return the next message's tag and body. After a TimeoutError, the next call resumes it."""
        self._fill(HEADER.size, deadline)
        size, tag = HEADER.unpack_from(self._buffer)
        if size > max_bytes:
            raise MessageTooLarge
        end = HEADER.size + size
        self._fill(end, deadline)
        body = bytes(self._buffer[HEADER.size : end])
        del self._buffer[:end]
        return tag, body

    def _fill(self, size: int, deadline: float) -> None:
        while len(self._buffer) < size:
            piece = self._stream.read(deadline)
            if not piece:
                raise ChannelClosed
            self._buffer += piece
