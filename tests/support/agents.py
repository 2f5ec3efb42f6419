"""Agents for the tests, and the repair challenge's cases to run them on."""

import io
import textwrap
import zipfile
from functools import cache

from challenges.files.archive import pack
from challenges.repair.challenge import Repair
from formats.cases.contracts.case import read_cases
from podium.plugin import Entry, Game, evaluate

MANIFEST = """\
schema_version: "0.1"
protocol: {{version: "{protocol}"}}
agent: {{name: probe, version: 1.10}}
runtime: {{type: managed, profile: python-3.11}}
entrypoint: ["python", "-m", "src.main"]
"""
PRELUDE = """
import json, os, socket, subprocess, sys, time, zipfile
from pathlib import Path
space, case_id = Path(os.environ["PODIUM_WORKSPACE"]), os.environ["PODIUM_CASE_ID"]

def hand_in(files={}, **result):
    with zipfile.ZipFile(space / "output/result.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("result.json", json.dumps({"case_id": case_id, "status": "repaired", **result}))
        for name, content in files.items():
            archive.writestr(name, content)

def edit(script):
    subprocess.run(["sh", "-ec", script], cwd=space / "work/repo/input", check=True)

def complete(**result):
    result = {"schema_version": "0.1", "status": "completed", **result}
    (space / "output/agent-result.json").write_text(json.dumps(result))

def trial(**request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["PODIUM_TRIAL_SOCKET"])
        connection.sendall(json.dumps(request).encode() + b"\\n")
        return json.loads(connection.makefile().readline())
"""
FIX = "sed -i 's/ -msse4.2//' source/Makefile"  # of the case linecount


def agent_files(source="", protocol="1", lock=""):
    return {
        "agent.yaml": MANIFEST.format(protocol=protocol).encode(),
        "requirements.lock": lock.encode(),
        "src/main.py": (PRELUDE + textwrap.dedent(source)).encode(),
    }


def zipped(files):
    return Entry("agent.zip", pack(files.items()))


def agent(source="", protocol="1", lock=""):
    return zipped(agent_files(source, protocol, lock))


def editing(script):
    """An agent that runs a shell script in its worktree."""
    return agent(f"edit({script!r}); complete()", "0.1")


def patching(diff, **result):
    return agent(f"hand_in({{'repair.diff': {diff!r}}}, **{result!r})")


def raw_zip(members, method=zipfile.ZIP_DEFLATED, **attributes):
    """A zip with exactly these names, which may be bytes. `attributes` go on its last member."""
    buffer, stand_ins = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, (name, content) in enumerate(members):
            if isinstance(name, bytes):
                stand_in = f"{index:~>{len(name)}}"
                stand_ins[stand_in.encode()], name = name, stand_in
            archive.writestr(member := zipfile.ZipInfo(name), content, method)
        for name, value in attributes.items():
            setattr(member, name, value)
    content = buffer.getvalue()
    for stand_in, name in stand_ins.items():
        content = content.replace(stand_in, name)
    return content


@cache
def cases():
    return {case.id: case for case in read_cases(Repair.cases)}


def play(sandbox, entry, case="linecount", trial=False, **settings):
    case = cases()[case] if isinstance(case, str) else case
    return evaluate(Repair(**settings), Game((case.id,), case=case, trial=trial), [entry], sandbox)


def kept(report):
    return {artifact.name: artifact.content for artifact in report.artifacts}
