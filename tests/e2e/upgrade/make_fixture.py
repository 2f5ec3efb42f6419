"""Makes the upgrade test's fixture for a release, by running that release.

Add the release to RELEASES, and install its commit in a clone. Then run this module from the root of
today's checkout, with the clone's Python:

    git clone . ../release && git -C ../release checkout 2840213
    python3 -m venv ../release/.venv
    ../release/.venv/bin/pip install -c ../release/requirements.lock --editable '../release[dev]'
    ../release/.venv/bin/python -m tests.e2e.upgrade.make_fixture 0.1.0

It needs bubblewrap and a C compiler, and takes a few minutes. It writes a folder named for the release:

    fixture.json    the release, its commit, and the throwaway password, tokens and provider key
    data.zip        the data folder
    backup.zip      a backup of the data folder
    archives/       the public archive of each finished competition
    competitions/   each competition's exported file
    state.json.gz   what the release's server replied; see state.py

Never make a committed fixture again to get a test to pass: real servers still hold the old data.
"""

import gzip
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from tests.e2e.upgrade.organizer import Organizer
from tests.e2e.upgrade.scenario import PODIUM, PROVIDER_KEY, Scenario, until
from tests.e2e.upgrade.state import API, VISITOR, Reader

RELEASES = {"0.1.0": "28402132db5b9cf07fba6d5c75e0e16ecbaf29e1"}
MAX_BYTES = 2_000_000
# The release runs with its clock set back to this time. So the fixture is years old wherever it is tested.
START = datetime(2020, 3, 1, 10, tzinfo=UTC)
SITECUSTOMIZE = """\
import socket, time, time_machine
time_machine.travel(time.time() - {offset}).start()
time.time()  # the clock starts to tick when it is first read
socket.gethostname = lambda: "example-host"  # each run stores its worker's name
"""


def main(release):
    target = Path(__file__).with_name(release)
    with tempfile.TemporaryDirectory(prefix="podium-fixture-") as name:
        folder = Path(name)
        prepare_environment(folder)
        checkout = release_checkout(release)
        if target.exists():
            sys.exit(f"{target} exists already.")
        files = make_files(release, checkout, folder)
    check_files(files, private_paths=[checkout, folder, Path.cwd(), Path.home(), Path(sys.prefix)])
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    print(f"Wrote {target}: {sum(map(len, files.values())):,} bytes.")


def prepare_environment(folder):
    """For the release's processes. None of the caller's settings or secrets may reach them."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, PODIUM_DATA=str(folder / "data"), PYTHONPATH=str(folder / "site"))
    os.environ.update(PYTHONDONTWRITEBYTECODE="1", NUMBA_CACHE_DIR=str(folder / "numba"))
    (folder / "site").mkdir()
    offset = time.time() - START.timestamp()
    (folder / "site/sitecustomize.py").write_text(SITECUSTOMIZE.format(offset=offset))


def release_checkout(release):
    """The checkout that this Python's `podium` command runs. Exits unless it is exactly that release."""
    if release not in RELEASES:
        sys.exit(f"{release} is not a known release. Add it to RELEASES, with its commit.")
    module = output(sys.executable, "-P", "-c", "import podium; print(podium.__file__)")
    checkout = Path(module.strip()).parent.parent
    commit = output("git", "-C", checkout, "rev-parse", "HEAD").strip()
    if commit != RELEASES[release]:
        sys.exit(
            f"Release {release} is commit {RELEASES[release][:7]}, but this Python runs {commit[:7]}. "
            "Run the script with the release's own virtualenv."
        )
    if output("git", "-C", checkout, "status", "--porcelain", "--untracked-files=no"):
        sys.exit(f"{checkout} has uncommitted changes, so it is not release {release}.")
    return checkout


def make_files(release, checkout, folder):
    with serving(folder) as log:
        address, password = (
            re.search(each, log)[1] for each in (r"running at (\S+)/", r"password +(\S+) +\(")
        )
        with closing(Organizer(address, "admin", password)) as organizer:
            scenario = Scenario(checkout, folder, address, organizer)
            scenario.play()
    credentials = {"admin_password": password, "tokens": scenario.tokens, "provider_key": PROVIDER_KEY}
    # A second start, so that the state is read from storage and not from a cache.
    with (
        serving(folder) as log,
        closing(Reader(re.search(r"running at (\S+)/", log)[1], credentials)) as reader,
    ):
        state = reader.read_all()
        archives = {slug: reader.get(VISITOR, f"{API}{slug}/archive.zip") for slug in scenario.tokens}
        scenario.run("backup", folder / "backup.zip")
    files = {f"archives/{slug}.zip": reply.content for slug, reply in archives.items() if reply.is_success}
    for slug in scenario.tokens:
        files[f"competitions/{slug}.toml"] = output(PODIUM, "competition", "export", slug, "--seeds").encode()
    description = {"release": release, "commit": RELEASES[release], "credentials": credentials}
    return files | {
        "fixture.json": f"{json.dumps(description, indent=2, ensure_ascii=False)}\n".encode(),
        "state.json.gz": gzip.compress(json.dumps(state, indent=1, ensure_ascii=False).encode(), mtime=0),
        "backup.zip": (folder / "backup.zip").read_bytes(),
        "data.zip": Path(shutil.make_archive(folder / "data", "zip", folder / "data")).read_bytes(),
    }


@contextmanager
def serving(folder):
    """Yields what the server printed when it started."""
    log = folder / "server.log"
    with log.open("w") as file:
        server = subprocess.Popen([PODIUM, "serve", "--port", "0", "--workers", "1"], stdout=file, cwd=folder)
    try:
        until(lambda: "Ctrl-C" in log.read_text() or server.poll() is not None, "the server to start")
        assert server.poll() is None, "The server did not start."
        yield log.read_text()
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def check_files(files, private_paths):
    if (size := sum(map(len, files.values()))) >= MAX_BYTES:
        sys.exit(f"The fixture would have {size:,} bytes, and the maximum is {MAX_BYTES:,}.")
    for name, content in (each for file in files.items() for each in unpacked(*file)):
        for path in private_paths:
            if re.search(rb"(?<![\w/])%b(?![\w-])" % re.escape(bytes(path)), content):
                sys.exit(f"{name} contains {path}, a path of this machine.")


def unpacked(name, content):
    """The file, or else each file inside it, at any depth of zip and gzip."""
    if content.startswith(b"\x1f\x8b"):
        yield from unpacked(name, gzip.decompress(content))
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from unpacked(f"{name}/{member}", archive.read(member))
    else:
        yield name, content


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
