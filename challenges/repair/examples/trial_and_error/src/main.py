"""Protocol 1, with the model broker and trial builds."""

import json
import os
import socket
import subprocess
import urllib.error
import urllib.request
import zipfile
from collections.abc import Generator
from pathlib import Path

INSTRUCTIONS = """\
This package fails to build on a new target. Repair it, and change as little as you can. You may change
source/, spec/ and patches/, but not source/tests/. Reply with one JSON object and nothing else, which has the
whole new text of each file that you change: {"source/example.c": "..."}"""
GUESSES = ('CC="cc -fsigned-char"', "LDLIBS=-lm")
Repairs = Generator[dict[str, str], str, None]  # yields new texts by path, and is told how they failed

workspace = Path(os.environ["PODIUM_WORKSPACE"])
tree, patch = workspace / "work/case", workspace / "work/repair.diff"


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=tree, check=True, capture_output=True).stdout


def chat(messages: list[dict[str, str]]) -> str:
    """The broker speaks OpenAI's protocol, so the openai package would work as well."""
    question = {"model": os.environ["PODIUM_MODELS"].split(",")[0], "messages": messages, "stream": True}
    address = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urllib.request.urlopen(address, json.dumps(question).encode()) as events:
        chunks = [json.loads(line[5:]) for line in events if line.startswith(b"data: {")]
    return "".join(
        each["delta"].get("content") or "" for chunk in chunks for each in chunk.get("choices", [])
    )


def from_a_model() -> Repairs:
    paths = (path for folder in ("source", "spec", "patches", "logs") for path in tree.glob(f"{folder}/**/*"))
    shown = (
        f"## {path.relative_to(tree)}\n{path.read_text(errors='replace')}" for path in paths if path.is_file()
    )
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": "\n".join(shown)}]
    for _ in range(5):
        try:
            reply = chat(messages)
            files = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        except urllib.error.HTTPError as refusal:
            print("The broker refused:", refusal.read().decode())
            return
        except ValueError:
            failure = "That is not one JSON object."
        else:
            failure = yield {name: text for name, text in files.items() if (tree / name).is_file()}
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": failure}]


def from_guessing() -> Repairs:
    recipe = (tree / "spec/build.sh").read_text()
    for guess in GUESSES if "make" in recipe else ():
        yield {"spec/build.sh": recipe.replace("make", f"make {guess}", 1)}


def trial_build() -> dict[str, str]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["PODIUM_TRIAL_SOCKET"])
        connection.sendall(json.dumps({"path": str(patch)}).encode() + b"\n")
        return dict(json.loads(connection.makefile().readline()))


def repair(repairs: Repairs) -> bool:
    files = next(repairs, None)
    while files is not None:
        for name, text in files.items():
            (tree / name).write_text(str(text))
        patch.write_bytes(git("diff"))
        answer = trial_build()
        print("Trial build:", answer["status"], answer["message"])
        if answer["status"] in ("succeeded", "refused"):  # with no trials left, the last idea goes in untried
            return True
        try:
            files = repairs.send(f"{answer['message']}\n{answer['log']}")
        except StopIteration:
            break
    return False


with zipfile.ZipFile(workspace / "input/case.zip") as case:
    case.extractall(tree)
git("init")
git("add", "--all")
is_repaired = repair(from_a_model() if "OPENAI_BASE_URL" in os.environ else from_guessing())
with zipfile.ZipFile(workspace / "output/result.zip", "w") as result:
    stamp = {"case_id": os.environ["PODIUM_CASE_ID"], "patch_path": "repair.diff"}
    result.writestr(
        "result.json", json.dumps({**stamp, "status": "repaired" if is_repaired else "no_repair"})
    )
    result.writestr("repair.diff", patch.read_bytes() if is_repaired else b"")
