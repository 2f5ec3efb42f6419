"""The public archive, and `podium verify`."""

import hashlib
import json

import pytest
from django.test import Client

from challenges.files.archive import Archive, pack
from competitions.judging import runs
from competitions.phases import controls
from leaderboards.archive import checking, contents
from scoring.frontier_bounty import FrontierBounty
from tests.support.commands import invoke
from tests.support.contest import deliver_cases, shouting
from tests.support.entries import claiming, entry
from tests.support.event import work
from tests.support.lab import bundle
from tests.support.rejudge import applied


def archived(event):
    for page, action in (
        ("", "end_now"),
        ("afterwards/", "reveal_seeds"),
        ("afterwards/", "archive"),
    ):
        output = event.press(page, action)
    assert "Made the public archive." in output
    return dict(Archive(Client().get(f"{event.api}archive.zip").getvalue(), checking.BOUNDS).items())


@pytest.fixture
def verify(tmp_path):
    def verify(files, *options):
        (path := tmp_path / "archive.zip").write_bytes(pack(files.items()))
        done = invoke("verify", path, *options)
        return done.returncode, done.stdout + done.stderr

    return verify


@pytest.fixture
def files(golf):
    """Ledger items 1 to 4 are results, 5 is a void, 6 replaces 1, and 7 is that rejudge."""
    golf.play(90)
    golf.play(80, "Blue")
    golf.play(entry("def score(trial): return 'A private failure'"), "Failing")
    golf.act_on([golf.play(70, "Green")], "void", reason="A private reason")
    golf.configure(factor=-1)
    applied(golf, submissions="1")
    return archived(golf)


def test_there_is_none_before_the_end_the_reveal_and_the_seeds(golf):
    controls.freeze_board(golf.phase)
    golf.submit(90)
    output = golf.press("afterwards/", "reveal_seeds")
    assert all(
        each in output for each in ("has not ended", "has not been revealed", "not been played yet: 1")
    )
    work()
    for action in ("reveal", "end_now"):
        golf.press("", action)
    assert "Reveal them first" in golf.press("afterwards/", "archive")
    [seed] = golf.phase.seeds
    assert (
        Client().get(f"{golf.api}archive.zip").status_code,
        seed in Client().get(f"{golf.site}rules/").text,
    ) == (404, False)
    golf.press("afterwards/", "reveal_seeds")
    assert seed in Client().get(f"{golf.site}rules/").text
    assert "cannot go on" in golf.press("", "extend", minutes=60)
    golf.competition.phases.update(ends_at=None)
    assert golf.upload(claiming(1)).status_code == 403


def test_an_untouched_archive_passes_however_it_was_saved_and_holds_nothing_private(files, verify, golf):
    code, output = verify(files)
    assert (code, output.count("All agree."), "Results played again: 3." in output) == (0, 3, True)
    digest = hashlib.sha256(Client().get(f"{golf.api}archive.zip").getvalue()).hexdigest()
    assert digest in Client().get(f"{golf.site}rules/").text
    resaved = {
        f"cup/{name}": b"\xef\xbb\xbf" + each.replace(b"\n", b"\r\n") if "/" not in name else each
        for name, each in files.items()
    }
    assert verify(resaved, "--boards-only")[0] == 0
    assert not any(
        secret in b"".join(files.values())
        for secret in (b"private f", b"private r", b"Failing", b"organizer-of")
    )


def forged(files, old, new):
    """Return the files with the ledger altered, and the digests updated to match."""
    ledger, index = files[contents.LEDGER].replace(old, new), json.loads(files[contents.INDEX])
    items = map(checking.LEDGER_ITEM.validate_json, ledger.splitlines())
    index["digests"]["records"] = {item.number: contents.digest_of(item) for item in items}
    return files | {contents.LEDGER: ledger, contents.INDEX: json.dumps(index).encode()}


def test_whatever_is_altered_is_named(files, verify):
    lines, source = (
        files[contents.LEDGER].splitlines(keepends=True),
        f"files/{hashlib.sha256(claiming(80).content).hexdigest()}",
    )

    def replaced(name, old, new):
        return files | {name: files[name].replace(old, new)}

    whole = forged(files, b'"strokes":80', b'"strokes":81')
    for altered, finding in (
        (
            replaced(contents.LEDGER, b'"strokes":80', b'"strokes":81'),
            "Ledger item 2 (submission 2) has been altered.",
        ),
        (replaced(contents.LEDGER, b'"void"', b'"restore"'), "Ledger item 5 (a ruling) has been altered."),
        (files | {contents.LEDGER: b"".join(lines[:4] + lines[5:])}, "Ledger item 5 is missing."),
        (files | {contents.LEDGER: b"".join([*lines, lines[1]])}, "Ledger item 2 is there twice."),
        (
            replaced(contents.LEDGER, b'"strokes":80', b'"strokes":NaN'),
            "Line 2 of ledger.jsonl is not a ledger item.",
        ),
        (
            replaced(source, b"80", b"81"),
            f"Ledger item 2 (submission 2) needs {source}, which has been altered.",
        ),
        (replaced(contents.DEFINITION, b"linear", b"triangular"), "competition.toml has been altered."),
        (
            replaced(contents.BOARDS, b'"points": 190', b'"points": 191'),
            "Row 1 of standings in main is rank 1: 'Red'",
        ),
        (replaced(contents.INDEX, b'"Red"', b'"Blue"'), "The teams or the phases in archive.json"),
        (replaced(contents.BOARDS, b'"main":', b'"more": {}, "main":'), "'more', which is no phase"),
        (replaced(contents.BOARDS, b'"rows"', b'"x"'), "no boards that can be compared"),
        (whole, "but the ledger gives rank 2: 'Blue' with submission 2 (points 0, score 81"),
        (
            whole | {contents.BOARDS: files[contents.BOARDS].replace(b": 80", b": 81")},
            "Ledger item 2 (submission 2) has strokes 81, but playing it again gives 80.",
        ),
    ):
        code, output = verify(altered)
        assert (code, finding in output) == (1, True), output
    assert verify({"a.txt": b""}) == (
        2,
        "It has no archive.json, so it is not a competition's archive, or not a whole one.\n",
    )
    assert "of a newer Podium" in verify(replaced(contents.INDEX, b'"version": 4', b'"version": 5'))[1]


def test_a_ladders_final_is_recomputed_and_its_code_stays_private(ladder, verify):
    ladder.enter(Red=50, Blue=30, Green=40)
    for _ in range(2):
        ladder.play_round()
    ladder.act_on([ladder.team("Green")], "disqualify", reason="x")
    controls.publish_final(ladder.phase)
    code, output = verify(files := archived(ladder))
    assert (code, "No entry's source is public" in output, len(files)) == (0, True, 4)
    assert json.loads(files[contents.BOARDS])["main"]["final"]["rows"][0]["team"] == "Red"

    def with_strength_times(factor):
        boards = json.loads(files[contents.BOARDS])
        boards["main"]["final"]["rows"][0]["cells"]["strength"] *= factor
        return files | {contents.BOARDS: json.dumps(boards).encode()}

    assert verify(with_strength_times(1 + 1e-15))[0] == 0  # as another CPU may round it
    assert verify(with_strength_times(1 + 1e-6))[0] == 1


def test_a_board_that_an_older_scoring_ranked_otherwise_is_explained_row_by_row(event, verify, monkeypatch):
    for score, team in ((200, "Leader"), (50, "Late"), (200, "Early"), (200, "Late")):
        event.play(score, team)
    with monkeypatch.context() as older:
        older.setattr(FrontierBounty, "version", "1")
        files = archived(event)
    assert verify(files, "--boards-only")[0] == 0
    boards = json.loads(files[contents.BOARDS])
    leader, early, late = boards["main"]["standings"]["rows"]
    boards["main"]["standings"]["rows"] = [leader, late | {"rank": 2}, early | {"rank": 3}]
    code, output = verify(files | {contents.BOARDS: json.dumps(boards).encode()}, "--boards-only")
    assert (code, output.count("but the ledger gives")) == (1, 2)
    for words in (
        "version 1 of the scoring",
        FrontierBounty.changes["2"],
        "rank 2: 'Late'",
        "ledger is intact",
    ):
        assert words in output


def test_a_cancelled_entry_is_left_out_again(contest, verify):
    submission = contest.submit(shouting())
    deliver_cases(lambda run: True, until="walrus")
    contest.act_on([submission], "cancel")
    files = archived(contest)
    assert (verify(files)[0], json.loads(files[contents.BOARDS])["main"]["standings"]["rows"]) == (0, [])


def test_a_seasons_attempts_are_played_again(season, verify):
    season.play()
    season.play(team="Blue", agent="gullible")
    season.go(season.round().window.closes_at)
    code, output = verify(archived(season))
    assert (code, "Results played again: 2. All agree." in output) == (0, True)


@pytest.mark.parametrize("audience", ["owner", "public"])
@pytest.mark.slow
def test_cases_are_in_it_only_with_public_entries(make_contest, verify, audience):
    contest = make_contest(source_audience=audience)
    contest.play(shouting(4))
    for action in ("freeze", "start_final", "publish_final"):
        contest.press("", action)
        work()
    code, output = verify(files := archived(contest))
    assert (code, "played again: 4. All agree." in output, len(files)) == (
        0,
        audience == "public",
        9 if audience == "public" else 4,
    )


def test_claims_are_ranked_in_their_groups_again(lab, verify):
    lab.verified(bundle())
    lab.play(bundle(executor__model__name="Other"), "Blue")
    files = archived(lab)
    assert verify(files)[0] == 0
    assert "but the ledger gives rank None" in verify(forged(files, b'"attest"', b'"show"'))[1]


def test_a_result_is_played_again_with_the_libraries_of_its_time(event, verify):
    event.play(entry("import numpy\ndef score(trial): return 101"))
    event.competition.kind_settings["libraries"] = []
    event.competition.save()
    assert verify(archived(event))[0] == 0


def test_a_broken_match_holds_it_up_and_no_round_follows_the_seeds(ladder):
    ladder.enter(Red=50)
    runs.abandon(match := ladder.draw()[0], "A bug.", retry=False)
    ladder.press("", "end_now")
    assert "held or broken: 1" in ladder.press("afterwards/", "reveal_seeds")
    ladder.press("", "cancel", run=match.pk)
    archived(ladder)
    assert "the event is over" in ladder.press("", "run_round")
