"""Boards by comparable group, and who sees a claim's files."""

import pytest
from django.test import Client

from competitions.plugins.plugin_set import Choice
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from formats.lab.services import briefs
from leaderboards import snapshot
from scoring.plugin import SettingsError
from tests.support.lab import brief_zip, bundle, example
from tests.support.routes import everything


@pytest.mark.slow
def test_nothing_is_ranked_across_lanes_models_profiles_envelopes_or_the_showcase(lab):
    briefs.add(
        lab.competition, brief_zip(id="roomy", budget={"wall_clock_minutes": 10, "output_files_max": 2})
    )
    briefs.add(
        lab.competition, brief_zip(id="slow", budget={"wall_clock_minutes": 11, "output_files_max": 1})
    )
    briefs.add(lab.competition, brief_zip(id="grand", tier="T3"))
    differences = [
        {},
        {"run_lane": "raw-completion"},
        {"executor__model__name": "other"},
        {"executor__model__version": "2"},
        {"executor__model__snapshot_id": "june"},
        {"executor__model": {"name": "example-model 1"}},
        {"executor__agent__profile": "none"},
        *({"challenge__id": id} for id in ("roomy", "slow", "grand")),
    ]
    for number, difference in enumerate(differences):
        lab.verified(bundle(**difference), f"Team {number}")
    assert sorted(lab.groups().values()) == [
        [(1, f"Team {number}", 1, 2, 0)] for number in range(len(differences))
    ]
    assert Client().get(lab.site).text.count("<caption>") == len(differences)


@pytest.mark.slow
def test_within_a_group_distinct_briefs_rank_and_ranks_go_on_over_pages(lab, monkeypatch):
    briefs.add(lab.competition, brief_zip(id="twin", tier="T2"))
    lab.play(bundle(), "Hopeful")
    for team, brief in (
        ("Red", "clock-face"),
        ("Red", "clock-face"),
        ("Blue", "twin"),
        ("Blue", "clock-face"),
    ):
        lab.verified(bundle(challenge__id=brief, executor__host__name=team, executor__agent__name=team), team)
    assert list(lab.groups().values()) == [
        [(1, "Blue", 2, 4, 0), (2, "Red", 1, 2, 0), (None, "Hopeful", 0, 0, 1)]
    ]
    lab.verified(bundle(executor__model__name="a-first-group"), "Green")
    monkeypatch.setattr(snapshot, "PAGE_ROWS", 2)
    assert [row["rank"] for row in snapshot.snapshot(lab.phase, 2)["tables"]["standings"]["rows"]] == [
        2,
        None,
    ]


def test_a_run_with_help_and_a_raw_retry_are_kept_but_not_ranked(lab):
    helped = lab.verified(bundle(run_class="human-assisted"))
    lab.decide(lab.play(bundle("clock_hasty")), "withdraw", lab.browser())
    retry = lab.verified(bundle(run_lane="raw-completion"))
    assert (
        "not one-shot" in lab.record(helped)["unranked"],
        "retry of claim 2" in lab.record(retry)["unranked"],
    ) == (True, True)
    assert lab.groups() == {}


@pytest.mark.parametrize(
    ("preset", "scoring", "cause"),
    [("lab", "best-score", "cannot be compared"), ("frontier", "verified", "takes claims")],
)
def test_a_scoring_that_does_not_suit_is_refused(db, preset, scoring, cause):
    with pytest.raises(SettingsError, match=cause):
        create_competition(Definition.load(preset).model_copy(update={"scoring": Choice(plugin=scoring)}))


@pytest.mark.slow
def test_files_are_public_only_while_a_maintainer_accepts_them_for_display(lab):
    page = example("lights_out")[1]["artifacts/index.html"] + b'<img src="in-the-page">'
    files = {"artifacts/index.html": page, "evidence/run.log": b"in-the-log"}
    submission = lab.play(bundle("lights_out", files))
    lab.digests = [each["sha256"] for each in lab.record(submission)["exhibits"]]

    def sees(client):
        text = everything(client, lab)
        return [
            "in-the-page" in text,
            "in-the-log" in text,
            "Lights Out" in client.get(f"{lab.site}gallery/").text,
        ]

    assert (sees(Client()), sees(lab.maintainer)) == ([False] * 3, [True, True, False])
    assert "Lights Out" in lab.maintainer.get(f"{lab.site}review/").text
    lab.decide(submission, "show")
    assert sees(Client()) == [True] * 3
    lab.decide(submission, "hide")
    assert sees(lab.browser("Blue")) == [False] * 3


def test_what_an_entrant_wrote_stays_text(lab):
    tag = "<script>x()</script>"
    report = example("kiln_report")[1]["artifacts/report.md"] + f"{tag} [a](javascript:x())".encode()
    changes = dict.fromkeys(
        ["id", "claim__summary", "executor__model__name", "evidence__0__description"], tag
    )
    lab.decide(
        lab.play(
            bundle(
                "kiln_report", {"artifacts/report.md": report, "evidence/run.log": tag.encode()}, **changes
            )
        ),
        "show",
    )
    for page in ("", "gallery/", "submissions/1/", "compare/1/1/", f"teams/{lab.team().pk}/"):
        text = Client().get(f"{lab.site}{page}").text
        assert (tag in text, 'href="javascript' in text, "&lt;script&gt;" in text) == (False, False, True)
