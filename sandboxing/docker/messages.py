"""The messages between the host and a container's warden, sent over `sandboxing.channel`."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from sandboxing.contract import Exit, Limit, Limits, Program
from sandboxing.sigkill import Filter

# To the warden
FOLDER_FILE = b"L"  # a file of the program's folders, as its mode and path; its content follows in pieces
START = b"P"  # the program, the groups that open its libraries, and the SIGKILL filter
INPUT = b"I"  # empty at the end of the program's input
STOP = b"S"  # the seconds of grace
EFFORT = b"E"  # the warden answers with the same tag
# From the warden
STARTED = b"R"
OUTPUT = b"O"  # empty at the end of the program's output
FILE = b"F"  # an output's name; its content follows in pieces, so the warden never holds it whole
PIECE = b"D"  # in either direction
EXIT = b"X"
FAILURE = b"!"  # in place of EXIT: the text of a SandboxFailure

MAX_BYTES = 2**32


def pack_program(program: Program, groups: Sequence[int], compiled: Filter | None) -> bytes:
    files = {name: base64.b64encode(content).decode() for name, content in program.files.items()}
    fields = {**asdict(program), "files": files, "folders": {}, "mounts": {}, "host_paths": ()}
    return json.dumps([fields, groups, compiled and [compiled.syscall_number, compiled.bpf.hex()]]).encode()


def unpack_program(body: bytes) -> tuple[Program, list[int], Filter | None]:
    fields, groups, compiled = json.loads(body)
    files = {name: base64.b64decode(text) for name, text in fields["files"].items()}
    program = Program(**{**fields, "files": files, "limits": Limits(**fields["limits"])})
    return program, groups, compiled and Filter(compiled[0], bytes.fromhex(compiled[1]))


def pack_exit(exited: Exit) -> bytes:
    return json.dumps(asdict(exited)).encode()


def unpack_exit(body: bytes, outputs: Mapping[str, bytes]) -> Exit:
    fields = json.loads(body)
    limit = fields["limit"] and Limit(fields["limit"])
    return Exit(**{**fields, "limit": limit, "outputs": outputs})
