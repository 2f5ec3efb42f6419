"""Keeps the start and the end of a stream in bounded memory."""


class Log:
    def __init__(self, keep_bytes: int = 64 * 1024) -> None:
        self._half = keep_bytes // 2
        self._head = b""
        self._tail = b""
        self._size = 0

    def append(self, data: bytes) -> None:
        self._size += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-self._half :]

    def text(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped:,} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\ufffd")
