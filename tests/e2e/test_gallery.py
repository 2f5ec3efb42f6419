"""Untrusted artifacts in real Chromium: on a real server, and in its static export."""

import socket
from functools import partial
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from podium.client import Client
from tests.support.commands import podium
from tests.support.http_servers import QuietHandler, in_background
from tests.support.lab import bundle, example
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow

ATTEMPTS = """<button id="go">Go</button><a id="link">Link</a><form method="post"></form><output></output>
<script>
const U = "http://127.0.0.1:PORT/";
const html = (text) => document.body.insertAdjacentHTML("beforeend", text);
const rtc = `c = new RTCPeerConnection({iceServers: [{urls: "turn:127.0.0.1:PORT?transport=tcp",
  username: "a", credential: "b"}]}); c.createDataChannel(""); c.setLocalDescription()`;
const reads = {
  cookie: () => document.cookie,
  parent: () => parent.document.title,
  top: () => top.location.href,
  database: () => indexedDB.open("a"),
};
const acts = [
  () => fetch(U), () => navigator.sendBeacon(U), () => new WebSocket(U.replace("http", "ws")),
  () => new EventSource(U), () => import(U),
  () => new Worker(URL.createObjectURL(new Blob([`fetch("${U}")`]))),
  () => html(`<img src=${U}><link rel=stylesheet href=${U}><link rel=prefetch href=${U}>`),
  () => html(`<video src=${U}></video>`),
  () => html(`<iframe src=${U}></iframe><object data=${U}></object><p style="background:url(${U})">.`),
  () => document.body.append(Object.assign(document.createElement("script"), {textContent: rtc})),
  () => html(`<iframe srcdoc='<script>${rtc}<\\/script>'></iframe>`),
  () => Object.assign(document.forms[0], {action: U}).submit(), () => open(U), () => alert(1),
  () => Object.assign(link, {href: "data:,x", download: "x"}).click(),
  () => (top.location = U), () => (parent.location = U),
];
const works = (attempt) => { try { attempt(); return true; } catch { return false; } };
go.onclick = () => {
  acts.forEach(works);
  localStorage.setItem("a", 1);
  const read = Object.keys(reads).filter((name) => works(reads[name]));
  const report = `${origin}; read [${read}]; kept ${localStorage.a}`;
  setTimeout(() => (document.querySelector("output").value = report), 500);
};
onkeydown = () => (location = U);
console.log("The artifact ran.");
</script>"""
SCRIPTED_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"
onload="console.log('The SVG ran.')">
<script>console.log("The SVG ran."); fetch("http://127.0.0.1:PORT/")</script>
<image href="http://127.0.0.1:PORT/"/><circle r="9"/></svg>"""
RULE = """
from django.contrib.auth.models import User
from competitions.models import *
from formats.lab.services.verification import review
user = User.objects.create_user("board_store", password="a-long-password")
Competition.objects.get().maintainers.create(user=user)
for each in Submission.objects.filter(number__lt=4):
    review(each, ["show"], user_id=user.pk, digest=each.digest)
"""


class Listener:
    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = str(self.socket.getsockname()[1])

    def connections(self):
        """What was said on each connection that has been opened since the last call."""
        self.socket.setblocking(False)
        said = []
        for _ in range(100):
            try:
                connection = self.socket.accept()[0]
            except BlockingIOError:
                break
            with connection:
                connection.settimeout(0.1)
                try:
                    said.append(connection.recv(99))
                except OSError:
                    said.append(b"")
        return said


@pytest.fixture(scope="module")
def lab(tmp_path_factory, sandbox):
    """Record 1 can be played, 2 and 3 are hostile, and 4 has not been accepted for display."""
    folder, listener = tmp_path_factory.mktemp("lab"), Listener()
    hostile, svg = (each.replace("PORT", listener.port).encode() for each in (ATTEMPTS, SCRIPTED_SVG))
    entries = [
        bundle("lights_out"),
        bundle("lights_out", {"artifacts/index.html": hostile}),
        bundle("clock", {"artifacts/clock.svg": svg}),
        bundle("clock"),
    ]
    token = prepare(folder / "data", ["Red"], lab=preset("lab"))["lab"]["Red"]
    with Server(folder) as server, listener.socket:
        client = Client(server.address, "lab", token)
        for number, entry in enumerate(entries):
            (folder / f"{number}.zip").write_bytes(entry.content)
        server.command("records", "import", "lab", "red", *sorted(folder.glob("*.zip")))
        until(lambda: client.get("leaderboard/").json()["evaluating"] == 0)
        podium("manage", "shell", "-c", RULE, env={"PODIUM_DATA": str(server.data)}).check_returncode()
        server.command("records", "export", "lab", folder / "site")
        with in_background(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
        ) as host:
            galleries = {
                "live": f"{server.address}/competitions/lab/gallery/",
                "exported": f"http://127.0.0.1:{host.server_port}/site/",
                "on a disk": (folder / "site/index.html").as_uri(),
            }
            yield SimpleNamespace(
                server=server, client=client, listener=listener, galleries=galleries, site=folder / "site"
            )


@pytest.fixture(params=["live", "exported", "on a disk"])
def visit(request, lab, page):
    """Opens a record from the gallery."""
    page.said, page.events, page.is_live = [], [], request.param == "live"
    page.on("console", lambda message: page.said.append(message.text))
    for event in ("popup", "download", "dialog"):
        page.on(event, page.events.append)

    def visit(number):
        page.goto(lab.galleries[request.param])
        expect(page.locator(".gallery .card")).to_have_count(3)
        page.locator(".gallery .card").nth(3 - number).click()
        expect(page.get_by_text(f"Claim {number} ·")).to_be_visible()

    return visit


def start(page, stage=0):
    page.locator(".stage").nth(stage).get_by_role("button", name="Play").click()
    frame = page.locator(".stage").nth(stage).locator("iframe")
    assert frame.get_attribute("sandbox") == "allow-scripts"
    return frame.content_frame.frame_locator("iframe")


def test_an_artifact_can_be_played_beside_another_and_read_byte_for_byte(page, visit):
    visit(1)
    expect(page.get_by_text("Playing is a demonstration, not evidence.")).to_be_visible()
    assert page.locator("img.evidence").evaluate("each => each.decode().then(() => each.naturalWidth)") == 560
    page.get_by_text("Read its source").click()
    content = example("lights_out")[1]["artifacts/index.html"]
    assert page.locator(".artifact pre").text_content().encode() == content
    if not page.url.startswith("file:"):
        with page.expect_download() as download:
            page.get_by_role("link", name="artifacts/index.html").click()
        assert (download.value.suggested_filename, download.value.path().read_bytes()) == (
            "index.html",
            content,
        )
    page.locator("#others a").click()
    game = start(page)
    game.get_by_label("Light 7", exact=True).click()
    page.keyboard.press("Enter")
    expect(game.locator("#state")).to_have_text("Moves: 2")
    assert (page.locator(".sides > section").count(), "The artifact ran." in page.said) == (2, False)
    page.get_by_role("button", name="Stop").click()
    assert len(page.frames) == 1


def test_a_hostile_artifact_does_nothing_before_the_click_and_achieves_nothing_after(page, visit, lab):
    visit(2)
    address = page.url
    page.wait_for_timeout(300)
    assert (page.said, len(page.frames), lab.listener.connections()) == ([], 1, [])
    artifact = start(page)
    artifact.locator("#go").click()
    expect(artifact.locator("output")).to_have_text("null; read []; kept 1")
    page.keyboard.press("x")  # on which it navigates its own frame
    until(
        lambda: (
            page.wait_for_timeout(50) or any("frame-src" in each and "Framing" in each for each in page.said)
        )
    )
    page.wait_for_timeout(300)
    said = lab.listener.connections()
    # Without a header, a browser may connect and say nothing.
    assert not (said if page.is_live else any(said))
    assert (page.events, page.url, page.said.count("The artifact ran.")) == ([], address, 1)
    assert not any(lab.listener.port in frame.url for frame in page.frames)
    page.problems.clear()


def test_a_scripted_svg_and_a_file_that_is_opened_directly_run_nothing_with_the_sites_origin(
    page, visit, lab
):
    visit(3)
    assert page.locator("img.picture").evaluate("each => each.decode().then(() => each.naturalWidth)") > 0
    addresses = [page.get_by_role("link", name="artifacts/clock.svg").evaluate("each => each.href")]
    visit(2)
    addresses.append(page.get_by_role("link", name="artifacts/index.html").evaluate("each => each.href"))
    player = page.locator(".stage").evaluate("each => new URL(each.dataset.play, location).href")
    for address in addresses:
        if page.is_live:
            with page.expect_download():
                page.evaluate("address => (location = address)", address)
        else:
            page.goto(address)
            assert page.evaluate("document.contentType") == "text/plain"
    assert not any("ran." in each for each in page.said)
    page.goto(player)
    page.frame_locator("iframe").locator("#go").click()
    expect(page.frame_locator("iframe").locator("output")).to_have_text("null; read []; kept 1")
    assert not any(lab.listener.connections())
    page.problems.clear()


def test_a_maintainer_verifies_on_one_screen_and_a_new_export_drops_what_was_withdrawn(page, lab):
    assert not (lab.site / "record-4.html").exists()
    page.goto(f"{lab.server.address}/competitions/lab/review/")
    page.get_by_role("link", name="sign in", exact=True).click()
    page.fill("[name=login]", "board_store")
    page.fill("[name=password]", "a-long-password")
    page.keyboard.press("Enter")
    page.locator(".gallery .card").last.click()
    for shown in (
        "img.picture",
        "img.evidence",
        "text=Draw a clock face",
        "text=The evaluator's own evidence",
    ):
        expect(page.locator(shown)).to_be_visible()
    page.get_by_role("button", name="Verify").click()
    expect(page.locator("#standing")).to_contain_text("Verified")

    lab.client.withdraw(2)
    assert len(list(lab.site.glob("play/*"))) == 2
    assert "Exported 4 claim(s)" in lab.server.command("records", "export", "lab", lab.site)
    assert (len(list(lab.site.glob("play/*"))), "Withdrawn" in (lab.site / "record-2.html").read_text()) == (
        1,
        True,
    )
    assert (
        "is not empty"
        in podium("records", "export", "lab", lab.site.parent, "--data", lab.server.data).stderr
    )
