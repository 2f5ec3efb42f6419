"""Reading and writing non-blocking file descriptors against a deadline."""

import os
import select
import time

PIECE_BYTES = 64 * 1024


def ready(descriptor: int, event: int, deadline: float) -> bool:
    """Wait for a `select.poll` event, and return whether it came by the deadline."""
    poller = select.poll()
    poller.register(descriptor, event)
    while True:
        left = deadline - time.monotonic()
        if poller.poll(max(0, min(left, 60)) * 1000):
            return True
        if left <= 0:
            return False


def read(descriptor: int, deadline: float) -> bytes:
    if not ready(descriptor, select.POLLIN, deadline):
        raise TimeoutError
    return os.read(descriptor, PIECE_BYTES)


def read_whole(path: str) -> bytes:
    """Read a short kernel file. Meters read thousands a second, and `open` takes three times as long."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, PIECE_BYTES)
    finally:
        os.close(descriptor)


def offer(descriptor: int, data: bytes, deadline: float) -> int:
    """Write until the deadline, and return the number of bytes written."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            if time.monotonic() >= deadline or not ready(descriptor, select.POLLOUT, deadline):
                break
    return len(data) - len(rest)


def write(descriptor: int, data: bytes, deadline: float) -> None:
    if offer(descriptor, data, deadline) < len(data):
        raise TimeoutError
