"""The one way to `verified`, and all the ways that are shut."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from django.test import Client

from challenges.files.archive import Archive, Bounds, pack
from challenges.lab.challenge import Lab
from competitions.judging import rulings
from competitions.models import Result, Ruling
from competitions.refusal import Refusal
from competitions.submissions import intake
from formats.lab.models import Claim
from formats.lab.services import verification
from podium.plugin import Entry
from tests.support.admin import ADMIN
from tests.support.event import work
from tests.support.lab import brief_zip, bundle

pytestmark = pytest.mark.both_databases

FORGED = {"status": "verified", "attestation": {"maintainer": "board_store"}}


def test_an_attestation_records_the_maintainer_and_the_digest(lab):
    submission = lab.verified(
        bundle(reproducibility={"status": "partially-reproducible", "notes": "Slower."})
    )
    claim = lab.record(submission)
    assert (claim["status"], claim["displayed"], claim["checks"]["hands"]["passed"]) == (
        "verified",
        True,
        True,
    )
    assert "305.0 degrees" in claim["checks"]["hands"]["output"]
    assert [(each["action"], each["by"], each["digest"]) for each in claim["rulings"]] == [
        ("attest", "board_store", submission.digest),
        ("show", "board_store", submission.digest),
    ]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (bundle(claim__passed=False), "It does not claim to have passed"),
        (bundle(reproducibility__status="untested"), "It is untested, and must be reproducible"),
        (bundle(reproducibility__status="not-reproducible"), "It is not-reproducible"),
        (bundle("clock_hasty", reproducibility__status="reproducible"), "An automated check has failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_claim_that_lacks_something_cannot_be_verified(lab, entry, reason):
    reply = lab.decide(submission := lab.play(entry), "attest", show="on")
    assert (reply.status_code, f'role="alert">It cannot be verified. {reason}' in reply.text) == (409, True)
    assert reason in lab.record(submission)["obstacles"][0]
    assert (lab.record(submission)["status"], Ruling.objects.count()) == ("unverified", 0)


def test_only_a_listed_maintainer_who_is_not_the_entrant_may_verify_what_they_saw(lab):
    submission, own = lab.submit(bundle()), lab.signed_in("two-hats", is_listed=True)
    assert "have not been run yet" in lab.decide(submission, "attest").text
    work()
    own.post(f"{lab.site}sign-in/", {"token": lab.tokens["Red"]})
    for client, reason in (
        (Client(), "Only a listed maintainer"),
        (lab.browser(), "Only a listed maintainer"),
        (lab.signed_in("root", is_staff=True, is_superuser=True), "Only a listed maintainer"),
        (lab.signed_in("member", is_listed=True, teams=["Red"]), "a claim of their own team"),
        (own, "signed in as this claim"),
    ):
        reply = lab.decide(submission, "attest", client)
        assert (reply.status_code, reason in reply.text) == (403, True)
    assert "The digest that was reviewed is not" in lab.decide(submission, "attest", digest="0" * 64).text
    assert Ruling.objects.count() == 0


def test_neither_an_upload_nor_an_import_nor_any_method_of_the_api_verifies(lab):
    uploaded = lab.upload(bundle(**FORGED), query_params={"status": "verified"}).json()
    imported = intake.import_entry(lab.team(), bundle(**FORGED))
    work()
    for number in (uploaded["id"], imported.number):
        route = f"{lab.api}records/{number}/"
        for method in ("post", "put", "patch", "delete"):
            reply = getattr(lab.client(), method)(route, FORGED, content_type="application/json")
            assert (reply.status_code, "Only a listed maintainer's ruling" in reply.text) == (405, True)
        claim = lab.client().get(route).json()
        assert (claim["status"], claim["rulings"]) == ("unverified", [])
        assert claim["remarks"] == ["Its file says 'verified', but every claim starts unverified."]
    assert list(lab.groups().values()) == [[(None, "Red", 0, 0, 2)]]
    with pytest.raises(Refusal, match="The prompt hash is"):
        intake.import_entry(lab.team(), bundle(**FORGED, prompt_echo__sha256="0" * 64))


def test_the_admin_can_neither_verify_nor_edit_nor_delete_a_claim(lab, admin_client, admin_user):
    submission = lab.play(bundle())
    form = {"action": "attest", "submission": submission.pk, "digest": submission.digest, "reason": "Mine."}
    assert "by a listed maintainer" in admin_client.post(f"{ADMIN}ruling/add/", form).text
    for page in ("change", "delete"):
        assert (
            admin_client.post(f"{ADMIN}submission/{submission.pk}/{page}/", {"post": "yes"}).status_code
            == 403
        )
    for owner in (lab.competition, submission.team, submission.claim.brief):
        reply = admin_client.post(
            f"/admin/{owner._meta.app_label}/{owner._meta.model_name}/{owner.pk}/delete/", {"post": "yes"}
        )
        assert (reply.status_code in (200, 403), type(owner).objects.contains(owner)) == (True, True)
    with pytest.raises(Refusal, match="Only a listed maintainer"):
        rulings.append(
            Ruling(action="attest", submission=submission, digest=submission.digest, author=admin_user)
        )
    with pytest.raises(IntegrityError, match="podium_ruling_author"), transaction.atomic():
        lab.competition.rulings.create(number=99, action="attest", submission=submission, digest="0")
    assert (Claim.objects.count(), lab.record(submission)["status"]) == (1, "unverified")


def test_a_disputed_claim_stays_with_its_note_and_counts_only_when_verified_anew(lab):
    submission = lab.verified(bundle())
    assert "Write a note" in lab.decide(submission, "dispute", note=" ").text
    lab.decide(submission, "dispute", note="<b>Traced.")
    assert ("&lt;b&gt;Traced." in Client().get(submission.get_absolute_url()).text, lab.groups()) == (
        True,
        {},
    )
    assert "Disputed" in Client().get(f"{lab.site}gallery/").text
    assert "It is disputed" in lab.decide(submission, "attest").text
    lab.decide(submission, "settle")
    assert list(lab.groups().values()) == [[(None, "Red", 0, 0, 1)]]
    lab.decide(submission, "attest")
    assert list(lab.groups().values()) == [[(1, "Red", 1, 2, 0)]]


def test_only_its_entrant_withdraws_a_claim_whose_manifest_then_stays_marked(lab):
    submission = lab.verified(bundle())
    route, files = (
        f"{lab.api}records/1/withdrawal/",
        [each["url"] for each in lab.record(submission)["exhibits"]],
    )
    assert lab.client("Blue").post(route, {}, content_type="application/json").status_code == 403
    assert lab.decide(submission, "withdraw").status_code == 403
    claim = lab.client().post(route, {"reason": "Mine was traced."}, content_type="application/json").json()
    assert (claim["status"], claim["rulings"][-1]["by"], lab.groups()) == ("withdrawn", "Red", {})
    assert "Withdrawn" in Client().get(f"{lab.site}gallery/").text
    assert [Client().get(url).status_code for url in (claim["manifest_url"], *files)] == [200, 404, 404, 404]
    assert "It is withdrawn" in lab.decide(submission, "attest").text


def test_a_changed_prompt_is_a_new_version_and_old_results_stay_with_theirs(lab, admin_client):
    def imported(content):
        form = {"competition": lab.competition.pk, "file": SimpleUploadedFile("b.zip", content)}
        return admin_client.post("/admin/podium_lab/brief/add/", form, follow=True).text

    old = lab.verified(bundle())
    assert "version 1 is there already, with another prompt" in imported(brief_zip(prompt=b"Draw noon."))
    assert "Briefs added: 1" in imported(brief_zip(prompt=b"Draw noon.", version=2))
    admin_client.post(
        f"/admin/podium_lab/brief/{old.claim.brief_id}/change/", {"prompt": "Draw\r\nsix.", "version": "3"}
    )
    listed = [
        each for each in Client().get(f"{lab.api}briefs/").json()["results"] if each["id"] == "clock-face"
    ]
    assert [(each["version"], each["prompt"][:9]) for each in listed] == [
        ("1", "Draw a cl"),
        ("2", "Draw noon"),
        ("3", "Draw\nsix."),
    ]
    assert "The prompt hash is" in lab.upload(bundle(challenge__version=3)).text
    lab.verified(bundle(challenge__version=3, prompt_echo__sha256=listed[2]["prompt_sha256"]))
    assert (lab.record(old)["brief_version"], list(lab.groups().values())) == ("1", [[(1, "Red", 1, 2, 0)]])


def test_each_team_may_hand_in_the_kits_example_once(lab):
    entry = Entry.read(Lab.examples[0])
    assert [lab.upload(entry, team).status_code for team in ("Red", "Blue")] == [201, 201]
    work()
    assert lab.upload(entry, "Blue").json()["error"]["code"] == "already_submitted"


def test_a_bundle_is_taken_once(lab):
    lab.submit(entry := bundle(example=False))
    assert lab.upload(entry, "Blue").json()["error"]["code"] == "already_submitted"
    again = Entry("again.zip", pack(Archive(entry.content, Bounds(99, 10**6)).items(), b"another comment"))
    assert lab.upload(again, "Blue").json()["error"]["code"] == "already_submitted"


def test_a_maintainer_is_shown_the_earlier_claims_with_the_same_artifact(lab):
    lab.decide(lab.play(bundle()), "dispute")
    lab.play(bundle("clock_hasty"))
    address = lab.play(bundle(), "Blue").get_absolute_url()
    page = lab.maintainer.get(address).text
    assert ("claim 1</a> (<bdi>Red</bdi>, disputed)" in page, "claim 2</a>" in page) == (True, False)
    assert "handed in before" not in Client().get(address).text


@pytest.mark.parametrize(("action", "reason"), [("void", "voided"), ("disqualify", "disqualified")])
def test_a_claim_that_is_set_aside_is_marked_and_cannot_be_verified(lab, admin_user, action, reason):
    lab.verified(bundle())
    waiting = lab.play(bundle())
    subjects = [{"result": each} for each in Result.objects.all()]
    for subject in subjects if action == "void" else [{"team": waiting.team}]:
        rulings.append(Ruling(action=action, author=admin_user, reason="Copied.", **subject))
    assert (lab.decide(waiting, "attest").status_code, reason in lab.record(waiting)["unranked"]) == (
        409,
        True,
    )
    assert "Not ranked" in Client().get(f"{lab.site}gallery/").text


def test_a_dispute_publishes_no_files(lab):
    lab.decide(submission := lab.play(bundle()), "dispute", show="on")
    assert (lab.record(submission)["status"], lab.record(submission)["displayed"]) == ("disputed", False)


def test_a_claim_is_to_be_reviewed_while_it_is_unverified(lab):
    submission, waiting = lab.play(bundle()), []
    for action in ("show", "dispute", "settle", "attest", "hide"):
        lab.decide(submission, action)
        waiting.append(submission.get_absolute_url() in lab.maintainer.get(f"{lab.site}review/").text)
    assert waiting == [True, False, True, False, False]


def test_a_maintainer_can_neither_show_what_is_unchecked_nor_withdraw_nor_rule_once_inactive(lab):
    submission, board_store = lab.submit(bundle()), User.objects.get(username="board_store")

    def refusal(action):
        with pytest.raises(Refusal) as refused:
            verification.review(
                submission, [action], user_id=board_store.pk, digest=submission.digest, note="Because."
            )
        return refused.value.code

    assert (refusal("show"), refusal("withdraw")) == ("not_checked", "not_entrant")
    User.objects.filter(pk=board_store.pk).update(is_active=False)
    assert refusal("dispute") == "not_maintainer"


def test_reports_are_limited_and_only_insiders_see_or_close_them(lab):
    claim = lab.play(bundle())
    address = f"{claim.get_absolute_url()}report/"
    replies = [Client().post(address, {"report": "A fake."}, follow=True).text for _ in range(11)]
    assert "You may send 5 reports a minute" in replies[-1] + replies[5]  # a minute may end among them
    for client in (Client(), lab.browser()):
        client.post(address, {"last_seen": 99}, follow=True)
        assert "A fake." not in client.get(claim.get_absolute_url()).text
    assert "A fake." in lab.maintainer.get(claim.get_absolute_url()).text
