"""Ordinary files stand in for AppArmor's, and a script for bubblewrap under a profile."""

import os

import pytest

from sandboxing.bubblewrap import apparmor
from sandboxing.conformance.case import probe

UBUNTU = "bwrap//&unpriv_bwrap (enforce)"


@pytest.fixture
def attributes(tmp_path, monkeypatch):
    monkeypatch.setattr(apparmor, "ATTRIBUTES", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("user", "own_profile", "child_profile", "is_blocked"),
    [
        (0, "unconfined", UBUNTU, True),
        (1000, "unconfined", UBUNTU, False),
        (0, "podium (enforce)", UBUNTU, False),
        (0, "unconfined", "site-bwrap (enforce)", False),
        (0, None, UBUNTU, False),
    ],
)
def test_only_unconfined_root_skips_a_profile_and_only_ubuntus(
    attributes, monkeypatch, user, own_profile, child_profile, is_blocked
):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    if own_profile:
        (attributes / "current").write_text(f"{own_profile}\n")
    (bwrap := attributes / "bwrap").write_text(f"#!/bin/sh\necho '{child_profile}'\n")
    bwrap.chmod(0o755)
    assert apparmor.blocks_user_change(str(bwrap)) is is_blocked


def test_a_blocked_sandbox_asks_to_start_unconfined(sandbox, attributes, monkeypatch):
    monkeypatch.setattr(apparmor, "blocks_user_change", lambda bwrap: True)
    assert probe(sandbox, "found = os.getuid()") == 65534
    assert (attributes / "exec").read_text() == "exec unconfined"
