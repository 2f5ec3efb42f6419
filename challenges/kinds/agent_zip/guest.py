"""Runs in the sandbox: starts the agent, and forwards its requests to the referee (the worker).

The agent can tamper with this process, so the referee trusts no message after READY. This module needs only
the standard library. Its messages use the format of `sandboxing.channel`.
"""

import json
import os
import socket
import stat
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator

HEADER = struct.Struct(">Ic")
# To the referee
READY = b"R"
CALL = b"C"  # the method and path, a newline, and the body
TRIAL = b"T"
FILE = b"F"  # an output's name, a newline, and its content
DONE = b"D"  # the exit code
# From the referee
GO = b"G"
PIECE = b"P"  # a chunk of an answer; a model call's first chunk has the status and headers
END = b"E"

MAX_CALL_BYTES = 2 * 1024 * 1024
NOT_FOUND = 127
SIGKILL = 9


class Referee:
    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._sending, self._asking = threading.Lock(), threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # all that the agent prints is its log

    def send(self, tag: bytes, body: bytes) -> None:
        with self._sending:
            self._output.write(HEADER.pack(len(body), tag) + body)
            self._output.flush()

    def receive(self) -> tuple[bytes, bytes]:
        size, tag = HEADER.unpack(self._input.read(HEADER.size))
        return tag, self._input.read(size)

    def ask(self, tag: bytes, body: bytes) -> Iterator[bytes]:
        """Send a request and yield the answer's chunks. Read them all: the next request waits until then."""
        with self._asking:
            self.send(tag, body)
            while (message := self.receive())[0] != END:
                yield message[1]


class Workspace:
    def __init__(self, plan: dict[str, object]) -> None:
        self.root = os.environ["SANDBOX_ROOT"]
        self.space = f"{self.root}/workspace"
        self._script, self._max_bytes = str(plan["derive"]), int(str(plan["max_bytes"]))

    def read(self, path: str) -> bytes:
        """Read a file, up to the size limit. Raises OSError unless it is a regular file."""
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise OSError(f"{path} is not an ordinary file")
            return file.read(self._max_bytes)

    def derived(self) -> bytes:
        """Run the assignment's `derive` script and return its output. Raises OSError if that fails."""
        if not self._script:
            raise OSError('Name a file, as in {"path": "/workspace/work/repair.diff"}')
        with subprocess.Popen(["sh", "-ec", self._script], stdout=subprocess.PIPE, cwd=self.space) as shell:
            assert shell.stdout
            content = shell.stdout.read(self._max_bytes)
        if shell.returncode and len(content) < self._max_bytes:
            raise OSError("The work could not be read from the worktree")
        return content


def serve_trials(listener: socket.socket, referee: Referee, work: Workspace) -> None:
    while True:
        connection, _ = listener.accept()
        try:
            with connection, connection.makefile("rb") as file:
                try:
                    path = json.loads(file.readline(8192).strip() or "{}").get("path")
                    answer = b"".join(referee.ask(TRIAL, work.read(path) if path else work.derived()))
                except (OSError, ValueError, TypeError, AttributeError) as error:
                    answer = json.dumps({"status": "refused", "message": f"Bad request: {error}."}).encode()
                connection.sendall(answer + b"\n")
        except OSError as error:
            print(f"The answer to a trial was not read: {error}", file=sys.stderr)


def serve_models(referee: Referee) -> str:
    """Start the local HTTP server that forwards model calls to the broker, and return its URL."""
    from http.server import BaseHTTPRequestHandler
    from socketserver import ThreadingTCPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            size = int(self.headers["Content-Length"] or 0)
            body = self.rfile.read(min(size, MAX_CALL_BYTES + 1))  # the referee refuses a longer body
            for start in range(len(body), size, MAX_CALL_BYTES):
                self.rfile.read(min(size - start, MAX_CALL_BYTES))
            pieces = referee.ask(CALL, f"{self.command} {self.path[:200]}\n".encode() + body)
            try:
                status, headers = json.loads(next(pieces))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in pieces:
                    self.wfile.write(piece)
            except OSError:  # the agent has stopped listening
                list(pieces)

        do_GET = do_POST

        def log_message(self, format: str, *args: object) -> None:
            pass

    ThreadingTCPServer.daemon_threads, ThreadingTCPServer.request_queue_size = True, 128
    server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_address[1]}/v1"


def prepare(work: Workspace, referee: Referee, *, has_models: bool) -> dict[str, str]:
    """Lay out the workspace, and return the agent's environment."""
    tools = f"{os.environ['TMPDIR']}/.bin"
    for folder in (tools, f"{work.space}/output", f"{work.space}/work"):
        os.mkdir(folder)  # noqa: PTH102 (pathlib is slow to import)
    for name in ("python", "python3"):
        os.symlink(sys.executable, f"{tools}/{name}")  # noqa: PTH211
    os.environ["ORIGINAL"] = original = f"{work.root}/original"
    if os.access(original, os.F_OK):
        subprocess.run(["cp", "-R", f"{original}/.", f"{work.space}/work"], check=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address := f"{os.environ['TMPDIR']}/trials.sock")
    listener.listen()
    threading.Thread(target=serve_trials, args=(listener, referee, work), daemon=True).start()
    environment = {
        **os.environ,
        **dict.fromkeys(["PODIUM_WORKSPACE", "BB_WORKSPACE"], work.space),
        "PODIUM_TRIAL_SOCKET": address,
        "PATH": f"{tools}:{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(
            [f"{work.root}/dependencies", *filter(None, [os.environ["PYTHONPATH"]])]
        ),
        "PYTHONUNBUFFERED": "1",
    }
    if has_models:
        broker = serve_models(referee)
        environment |= {"OPENAI_BASE_URL": broker, "ANTHROPIC_BASE_URL": broker.removesuffix("/v1")}
        environment |= dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"], "none-is-needed")
    return environment


def wait_for(agent: "subprocess.Popen[bytes]") -> int:
    """Return the agent's exit code. A killed agent is not reaped, so that the sandbox can detect the kill."""
    if sys.platform != "linux":
        return agent.wait()
    ending = os.waitid(os.P_PID, agent.pid, os.WEXITED | os.WNOWAIT)
    was_killed = ending and (ending.si_code, ending.si_status) == (os.CLD_KILLED, SIGKILL)
    return -SIGKILL if was_killed else agent.wait()


def main() -> None:
    referee = Referee()
    with open("plan.json", "rb") as file:  # noqa: PTH123
        plan = json.load(file)
    work = Workspace(plan)
    environment = prepare(work, referee, has_models=plan["has_models"])
    referee.send(READY, b"")
    referee.receive()
    try:
        agent = subprocess.Popen(plan["entrypoint"], cwd=f"{work.root}/agent", env=environment)
        code = wait_for(agent)
    except OSError as error:
        print(f"The entrypoint cannot be started: {error}", file=sys.stderr)
        code = NOT_FOUND
    for name in plan["outputs"] if code == 0 else ():
        try:
            content = work.derived() if name == plan["derived"] else work.read(f"{work.space}/output/{name}")
            referee.send(FILE, b"%s\n%s" % (name.encode(), content))
        except OSError as error:
            print(f"No output: {error}", file=sys.stderr)
    referee.send(DONE, str(code).encode())
    if code == -SIGKILL:
        threading.Event().wait()  # for the referee to stop the sandbox
    os._exit(0)


if __name__ == "__main__":
    main()
