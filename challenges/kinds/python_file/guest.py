"""Runs inside the sandbox: loads the entry and answers the questions of the referee (the worker).

This module shares a process with the entry, so the referee trusts no message after READY. It imports little,
because every run waits for it to start. Its messages use the format of `sandboxing.channel`.
"""

import io
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

SOURCE = b"F"  # the referee's first message: the entry's file, or nothing if it is here already
READY = b"R"  # the reply to it, before any of the entry's code runs
JSON = b"J"  # a question [function, arguments], or a reply
BYTES = b"B"  # a question with one argument, "function\0bytes", or a reply
RAISED = b"E"  # the entry raised; the body says what and where
SYNTAX = b"S"
EXITED = b"X"
MISSING = b"M"

PRINT_LIMIT = 1 << 20
PACKAGE = "/entry/_entry"  # the folder of an entry that is a zip
MAIN = "ENTRY_MODULE"  # the variable that names its main module


class LimitedOutput(io.RawIOBase):
    """Writes the entry's printed output to standard error, and drops everything past a size limit."""

    name = "<stdout>"
    bytes_left = PRINT_LIMIT

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: "ReadableBuffer") -> int:
        data = memoryview(data)
        if self.bytes_left > 0:
            self.bytes_left -= os.write(2, data[: self.bytes_left])
            if self.bytes_left <= 0:
                os.write(2, b"\n[The entry printed more than 1 MB. The rest was dropped.]\n")
        return len(data)


class Missing(Exception):
    """The entry does not define a required function or class."""


def save(source: bytes) -> None:
    """Put the entry where Python imports it from. Tracebacks and numba need it to be a real file."""
    os.mkdir(folder := os.environ["TMPDIR"] + "/.entry")  # noqa: PTH102
    with open(f"{folder}/entry.py", "wb") as file:  # noqa: PTH123
        file.write(source)
    sys.path.insert(1, folder)


def receive(questions: io.BufferedReader) -> tuple[bytes, bytes]:
    """Return the next message's tag and body. The tag is empty if the referee has left."""
    header = questions.read(5)
    return header[4:], questions.read(int.from_bytes(header[:4], "big"))


def load(class_name: str, functions: list[str]) -> object:
    """Import the entry, and return its module or an instance of its class."""
    if main := os.environ.get(MAIN):
        os.chdir(folder := os.environ["SANDBOX_ROOT"] + PACKAGE)
        sys.path[1:1] = [folder, folder.rpartition("/")[0]]  # for absolute and for relative imports
    module = __import__(f"_entry.{main}" if main else "entry", fromlist=["__name__"])
    owner = getattr(module, class_name, None) if class_name else module
    for name in functions:
        if not callable(getattr(owner, name, None)):
            raise Missing(f"a class {class_name} with a method {name}" if class_name else name)
    return getattr(module, class_name)() if class_name else module


def call(entry: object, adapter: object, tag: bytes, body: bytes) -> tuple[bytes, bytes]:
    if tag == BYTES:
        name, _, argument = body.partition(b"\0")
        function, arguments = name.decode(), [argument]
    else:
        function, arguments = json.loads(body)
    value = getattr(adapter, function)(entry, *arguments) if adapter else getattr(entry, function)(*arguments)
    if isinstance(value, bytes):
        return BYTES, value
    return JSON, json.dumps(value, default=plain).encode()


def plain(value: object) -> object:
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    raise TypeError(f"A reply must be plain data, not {type(value).__name__}.")


def place(filename: str, line: object) -> str:
    name = filename.partition(f"{PACKAGE}/")[2]
    return f"Line {line} of {name}: " if name else f"Line {line}: "


def failure(error: BaseException) -> tuple[bytes, bytes]:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.endswith("entry.py") or PACKAGE in frame.filename]
    print("Traceback (most recent call last):", file=sys.stderr)
    sys.stderr.writelines(traceback.format_list(own) + traceback.format_exception_only(error))
    if isinstance(error, SyntaxError) and not own:
        return SYNTAX, f"{place(error.filename or '', error.lineno)}{error.msg}.".encode(errors="replace")
    where = place(own[-1].filename, own[-1].lineno) if own else ""
    text = f"{where}{type(error).__name__}: {error}".removesuffix(": ")[:1000]
    return EXITED if isinstance(error, SystemExit) else RAISED, text.encode(errors="replace")


def import_adapter() -> object:
    """Adapters use `dataclasses`, whose import of `inspect` is a third of the start. Defer that import."""

    def real(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get("inspect") is stand_in:
            del sys.modules["inspect"]
        return getattr(__import__("inspect"), name)

    stand_in = type(sys)("inspect")
    vars(stand_in)["__getattr__"] = real
    sys.modules.setdefault("inspect", stand_in)
    try:
        return __import__("_adapter")
    finally:
        if sys.modules.get("inspect") is stand_in:
            del sys.modules["inspect"]


def main() -> None:
    # The conversation moves to private descriptors, out of the way of print() and input().
    questions, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: PTH123, SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed = io.TextIOWrapper(io.BufferedWriter(LimitedOutput()), "utf-8", "replace", line_buffering=True)
    sys.stdout = sys.stderr = printed
    (class_name, *functions), sys.argv = sys.argv[1:], ["entry.py"]
    adapter = import_adapter() if os.path.exists("_adapter.py") else None  # noqa: PTH110

    if source := receive(questions)[1]:
        save(source)
    entry, tag, body = None, READY, b""
    while True:
        replies.write(len(body).to_bytes(4, "big") + tag + body)
        replies.flush()
        tag, body = receive(questions)
        if not tag:
            return
        try:
            if entry is None:  # with the first question, so that it is on the entry's clock
                entry = load(class_name, functions)
            tag, body = call(entry, adapter, tag, body)
        except Missing as missing:
            tag, body = MISSING, str(missing).encode()
        except BaseException as error:
            tag, body = failure(error)
        if not printed.closed:
            printed.flush()


if __name__ == "__main__":
    main()
