"""A server's disk fills up. It runs apart, where only it has the small disk: DISK PREPARED TOKEN."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from podium.client import ApiError, Client
from podium.plugin import Entry
from tests.support.entries import policy
from tests.support.server import Server
from tests.support.waiting import until

disk, prepared, token = Path(sys.argv[1]), *sys.argv[2:]
shutil.copytree(prepared, disk, dirs_exist_ok=True)
(disk / "tmp").mkdir()
with Server(disk.parent, "--workers", "0", TMPDIR=str(disk / "tmp")) as server:
    client, kept = Client(server.address, "frontier", token), policy("idle")
    cancellation = f"{client.send(kept)['url']}cancellation/"
    httpx.post(cancellation, headers={"Authorization": f"Bearer {token}"}, trust_env=False).raise_for_status()
    large = Entry("large.py", bytes(3 << 20))
    with pytest.raises(ApiError, match="too large"):  # or Python would choose another temporary folder later
        client.send(large)
    until(lambda: shutil.disk_usage(disk).used < len(large.content))  # its spooled body outlives the reply
    with closing(sqlite3.connect(disk / "podium.sqlite3")) as held:  # as a worker's connection would be
        until(lambda: held.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0)  # 1 if it was busy
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(9 << 20))
        assert "The disk is full" in httpx.get(f"{server.address}/readyz", trust_env=False).text
        # Each meets it elsewhere: in storing the file, in the database, and in receiving the body.
        for entry in (policy("polite"), kept, large):
            with pytest.raises(ApiError) as refused:
                client.send(entry)
            assert (refused.value.status, refused.value.code) == (503, "storage_failed"), refused.value
        (disk / "filler").unlink()
    assert "disk" not in httpx.get(f"{server.address}/readyz", trust_env=False).json()["parts"]
    assert client.send(policy("polite"))["id"] == 2
    assert client.get("submissions/1/source/").content == kept.content
