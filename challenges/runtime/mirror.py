"""Runs in a sandbox beside a command, and keeps some folders in step with another sandbox's.

It prints each file that the command changes, and stores each file that it reads from standard input. The
other side may be hostile. An organizer's image can have an old Python, so this uses only what 3.6 has.
"""

import json
import os
import stat
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Dict, Iterator, Tuple  # noqa: UP035

POLL_SECONDS = 0.01
MAX_HEADER_BYTES = 8192
FOLDER, DELETED = -1, -2  # in place of a size
State = Tuple[int, int]  # noqa: UP006 (the time of a file's last change, and its size)

APP = Path(os.environ["APP"])
SHARED, WITHHELD = json.loads(sys.argv[1])
known: Dict[str, State] = {}  # noqa: UP006
lock = threading.Lock()


def state_of(path: Path) -> State:
    status = path.lstat()
    return (0, FOLDER) if stat.S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_size)


def listing() -> Iterator[Tuple[str, State]]:  # noqa: UP006
    for root in SHARED:
        for parent, folders, files in os.walk(str(APP / root)):
            for path in (Path(parent, name) for name in folders + files):
                with suppress(OSError):
                    if not path.is_symlink() and (path.is_dir() or path.is_file()):
                        yield path.relative_to(APP).as_posix(), state_of(path)


def send_changes() -> None:
    """Send the oldest change first, so that a file which says "done" arrives after what it announces."""
    messages = []
    with lock:
        current = dict(listing())
        if current == known or current != dict(listing()):  # the command is in the middle of writing
            return
        for name in sorted(known.keys() - current.keys(), reverse=True):
            messages.append((name, DELETED, b""))
        for name in sorted(current, key=lambda name: (current[name][0], current[name][1] < 16, name)):
            with suppress(OSError):
                if known.get(name) != current[name]:
                    content = b"" if current[name][1] == FOLDER else (APP / name).read_bytes()
                    messages.append((name, FOLDER if current[name][1] == FOLDER else len(content), content))
        known.clear()
        known.update(current)
    for name, size, content in messages:
        sys.stdout.buffer.write(json.dumps([name, size]).encode() + b"\n" + content)
    sys.stdout.buffer.flush()


def is_allowed(name: str) -> bool:
    is_inside = ".." not in name.split("/") and any(name.startswith(root + "/") for root in SHARED)
    return is_inside and not name.lower().endswith(tuple(WITHHELD))


def store(name: str, size: int, content: bytes) -> None:
    path = APP / name
    if size == DELETED:
        known.pop(name, None)
        (path.rmdir if path.is_dir() else path.unlink)()
        return
    if size == FOLDER:
        path.mkdir(exist_ok=True)
    else:
        (APP / ".arriving").write_bytes(content)
        (APP / ".arriving").replace(path)
    known[name] = state_of(path)


def receive() -> None:
    with suppress(ValueError, TypeError, OverflowError, MemoryError):
        while True:
            name, size = json.loads(sys.stdin.buffer.readline(MAX_HEADER_BYTES).decode())
            content = sys.stdin.buffer.read(max(0, size))
            with lock, suppress(OSError):
                if is_allowed(str(name)) and len(content) >= size:
                    store(name, size, content)


def main() -> None:
    """With no command, only make the folders."""
    for root in SHARED:
        (APP / root).mkdir(parents=True, exist_ok=True)
    if len(sys.argv) > 2:
        known.update(listing())
        threading.Thread(target=receive, daemon=True).start()
        command = subprocess.Popen(["sh", "-c", sys.argv[2]], stdin=subprocess.DEVNULL, stdout=sys.stderr)
        while command.poll() is None:
            send_changes()
            time.sleep(POLL_SECONDS)
        send_changes()
        os._exit(command.returncode if command.returncode >= 0 else 128 - command.returncode)


if __name__ == "__main__":
    main()
