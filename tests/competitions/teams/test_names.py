"""Team names that are invisible, or look like another team's."""

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.models import Competition, Team
from competitions.refusal import Refusal
from competitions.teams import registration
from formats.cases.services import baselines
from tests.support.admin import ADMIN, Form
from tests.support.contest import shouting

CYRILLIC_RED = "R\N{CYRILLIC SMALL LETTER IE}d"


def refusal_of(event, name):
    with pytest.raises(ValidationError) as refusal:
        registration.create_team(event.competition, name)
    return refusal.value.messages[0]


def test_an_invisible_name_or_character_is_refused(event):
    for name in ("\u3164", "\u2800", "\uffa0", "\u115f\u1160", "\u200d", "\u0301", "\ufe0f"):
        assert "visible" in refusal_of(event, name), ascii(name)
    for character in "\u200b\u00ad\u202e\u2060\ufeff\u3164\u2800\u200d\U000e0041\x07":
        assert f"U+{ord(character):04X}" in refusal_of(event, f"Red{character}")


@pytest.mark.parametrize(
    ("taken", "lookalikes"),
    [
        ("Red", [CYRILLIC_RED, "\uff32ed", "\U0001d411ed", "R\u0415D", "Red\ufe0f"]),
        ("Alpha 10", ["AIpha 10", "Alpha 1O", "\u0391lpha 10", "Alpha l0"]),
        ("modem", ["modern", "MOD\u0415\u041c"]),
        ("\u0421\u041e\u0412\u0410", ["COBA"]),
    ],
    ids=ascii,
)
def test_a_name_that_looks_like_another_teams_is_refused(event, taken, lookalikes):
    event.team(taken)
    for name in lookalikes:
        assert f"looks like {taken}" in refusal_of(event, name), ascii(name)


def test_names_that_differ_visibly_are_accepted_in_any_script(event):
    names = [
        *(
            "Ali",
            "All",
            "Pena",
            "Peña",
            "Team 1",
            "Team 2",
            "Team 11",
            "Team L",
            "红队",
            "蓝队",
            "Красные",
            "팀",
            "टीम",
        ),
        "\u0645\u06cc\u200c\u0631\u0648\u06cc\u0645",  # Persian, with a non-joiner
        "\U0001f469\u200d\U0001f4bb",  # an emoji with a joiner
        "\u2764\ufe0f\u200d\U0001f525",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",  # Scotland's flag
    ]
    assert [registration.create_team(event.competition, name)[0].name for name in names] == names


def test_registering_adding_renaming_and_baselines_all_check_the_name(contest):
    Competition.objects.update(registration="open")
    contest.team()
    page = f"{ADMIN}team/{contest.team('Blue').pk}/change/"
    named = {"name": CYRILLIC_RED}
    replies = [
        contest.account("ana").post(f"{contest.site}team/", {"register": "", **named}),
        contest.organizer.post(f"{ADMIN}team/add/", {"competition": contest.competition.pk, **named}),
        contest.organizer.post(page, Form(contest.organizer.get(page).text).values | named),
    ]
    assert ["looks like Red" in each.text for each in replies] == [True] * 3
    with pytest.raises(Refusal, match="looks like Red"):
        baselines.add(contest.phase, CYRILLIC_RED, shouting())


@pytest.mark.parametrize("name", [CYRILLIC_RED, "Red\u200b", "\u3164"], ids=ascii)
def test_a_team_that_already_has_such_a_name_stays_editable(event, name):
    event.team()
    page = f"{ADMIN}team/{Team.objects.create(competition=event.competition, name=name).pk}/change/"
    for changes in ({"affiliation": "Lab"}, {"name": "Green"}):
        assert (
            event.organizer.post(page, Form(event.organizer.get(page).text).values | changes).status_code
            == 302
        )


def test_a_rosters_names_are_compared_with_the_teams_and_with_each_other(event):
    event.team()
    Team.objects.create(competition=event.competition, name="Old\u200b")
    roster = f"Team\nOld\u200b\n{CYRILLIC_RED}\nBlue\nBIue\n".encode()
    page = event.organizer.post(
        "/admin/desk/event/roster/", {"file": SimpleUploadedFile("a.csv", roster)}
    ).text
    assert "Row 2" not in page
    assert "Row 3: That name looks like Red" in page
    assert "Row 5: That name looks like Blue" in page
