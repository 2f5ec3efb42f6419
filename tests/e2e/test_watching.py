"""A team's page, the projector and the viewers in real Chromium, on a real server."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from challenges.territory.challenge import Territory
from challenges.warehouse.replay import Replay
from podium.client import Client
from tests.support.commands import PODIUM, invoke
from tests.support.entries import POLICIES
from tests.support.server import Server, prepare, preset

QUICK = preset(ticks=120, baseline=0)
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("watching")
    tokens = prepare(folder / "data", ["Red", "Blue", "机器人"], upload=QUICK, room=QUICK, viewer=QUICK)
    with Server(folder) as server:
        server.tokens = tokens
        yield server


def play(server, slug, team, name):
    client = Client(server.address, slug, server.tokens[slug][team])
    return client.verdict(client.submit(POLICIES / f"{name}.py"))


@pytest.mark.slow
def test_a_dropped_file_waits_in_the_queue_is_scored_and_reaches_the_live_board(page, browser, server):
    (board := browser.new_page()).goto(f"{server.address}/competitions/upload/")
    expect(board.locator("#connection")).to_have_text("Live")
    page.goto(f"{server.address}/competitions/upload/sign-in/")
    page.get_by_label("Your team's token").fill(server.tokens["upload"]["Red"])
    page.keyboard.press("Enter")
    expect(page.locator("#next-entry")).to_contain_text("Now")
    page.wait_for_load_state()
    page.evaluate(DROP, ["convoy.py", (POLICIES / "convoy.py").read_text()])
    expect(page.locator(".drop")).to_contain_text("convoy.py")

    with server.worker_suspended():
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#history")).to_contain_text("Number 1 in the queue")
        page.evaluate("window.neverReloaded = true")
    expect(page.locator("#history")).to_contain_text("Succeeded")
    done = Client(server.address, "upload").read("submissions/1/")
    expect(page.locator("#history .number")).to_have_text(f"{done['score']} +{done['points']:,} points")
    expect(page.locator("#next-entry")).to_contain_text(re.compile(r"Cooldown ends in\s+2\dm \d+s"))
    assert page.evaluate("window.neverReloaded")
    expect(board.locator("#standings tr", has_text="Red")).to_contain_text(f"{done['points']:,}")
    page.goto("about:blank")


@pytest.mark.slow
@pytest.mark.release
def test_the_projector_catches_up_after_a_drop_cheers_a_record_and_loops_its_replay(page, server):
    sockets, state = [], {"is_cut": False}

    def through(socket):
        if state["is_cut"]:
            socket.close()
        else:
            sockets.append((socket, socket.connect_to_server()))

    first = play(server, "room", "Blue", "polite")
    page.route_web_socket("**/ws/**", through)
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{server.address}/competitions/room/projector/")
    expect(page.locator("#replay figcaption")).to_have_text("The record, by Blue")
    assert page.locator("#cheer").inner_text() == ""
    page.evaluate("window.neverReloaded = true")

    state["is_cut"] = True
    for socket, _ in sockets:
        socket.close()
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    record = play(server, "room", "机器人", "convoy")
    assert page.locator(".step").count() == 1
    page.evaluate("""new MutationObserver(() => (window.cheered ||= cheer.innerText))
        .observe(document.querySelector("#cheer"), { childList: true })""")
    state["is_cut"] = False

    expect(page.locator(".step-label b")).to_have_text([str(first["score"]), str(record["score"])])
    cheered = page.wait_for_function("() => window.cheered").json_value().split()
    assert cheered == [
        "New",
        "record",
        str(record["score"]),
        "机器人",
        "earns",
        f"{record['points']:,}",
        "points",
    ]
    expect(page.locator(".ranks tbody th")).to_have_text(["机器人", "Blue"])
    expect(page.locator(".figures")).to_contain_text(f"Points for that score{record['score'] + 1}")
    expect(page.locator(".events li").first).to_contain_text("Record")
    expect(page.locator("#replay figcaption")).to_have_text("The record, by 机器人")
    page.evaluate("document.querySelector('[aria-label=Speed]').value = 8")
    page.wait_for_function("""() => {
        const [before, now] = [window.tick ?? 0, document.querySelector("[aria-label=Tick]").valueAsNumber];
        return (window.tick = now) < before;
    }""")
    expect(page.locator("#cheer")).to_be_empty()
    assert page.evaluate("window.neverReloaded && document.documentElement.scrollHeight === innerHeight")
    page.goto("about:blank")


@pytest.mark.slow
def test_the_viewer_plays_two_entries_follows_a_robot_maps_waits_and_links_to_a_tick(page, server):
    entries = [play(server, "viewer", team, name) for team, name in (("Red", "polite"), ("Blue", "convoy"))]
    client = Client(server.address, "viewer")
    files = [file for each in entries for run in each["runs"] for file in run["artifacts"]]
    replays = [Replay.unpack(client.get(file["url"]).content) for file in files]
    page.goto(entries[1]["page_url"])
    page.get_by_role("link", name="Compare with another entry").click()
    expect(page.locator("#diff .added", has_text="def replan(positions):")).to_be_visible()
    expect(page.locator("output").last).to_contain_text(re.compile(r"Tick [1-9]"))

    page.get_by_label("Tick", exact=True).fill("100")
    frames = [replay.frames()[100] for replay in replays]
    captions = [f"Tick 100 of 120 · {sum(robot.deliveries for robot in frame)} delivered" for frame in frames]
    expect(page.locator("output")).to_have_text(captions)
    canvas = page.locator("canvas").last
    pictures = [canvas.evaluate("canvas => canvas.toDataURL()")]
    page.get_by_label("Congestion").check()
    pictures.append(canvas.evaluate("canvas => canvas.toDataURL()"))
    cell = canvas.bounding_box()["width"] / 52
    canvas.click(
        position={axis: (at + 0.5) * cell for axis, at in zip("xy", frames[1][7].position, strict=True)}
    )
    pictures.append(canvas.evaluate("canvas => canvas.toDataURL()"))
    assert len(set(pictures)) == 3
    captions = [
        f"{caption} · {''.join(replay.actions).count('.'):,} waits in all · "
        f"robot 7 is {'carrying' if frame[7].carrying else 'fetching'} item {frame[7].deliveries + 1}"
        for caption, replay, frame in zip(captions, replays, frames, strict=True)
    ]
    expect(page.locator("output")).to_have_text(captions)

    link = page.get_by_role("link", name="Link to this tick").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("output")).to_have_text(captions)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.goto("about:blank")


@pytest.mark.slow
def test_view_opens_any_challenges_local_replay(page, tmp_path, sandbox):
    invoke("run", "territory", Territory.examples[0], "--set", "ticks=30", "--replays", tmp_path)
    [replay], junk = list(tmp_path.iterdir()), tmp_path / "<b>junk"
    junk.write_text("{}")
    with subprocess.Popen(
        [PODIUM, "view", replay, junk, "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as view:
        try:
            address = view.stdout.readline().split()[-1]
            page.goto(f"{address}#tick=30")
            expect(page.locator("output")).to_have_text("Tick 30 of 30")
            expect(page.locator("figure").last).to_contain_text("<b>junkThis replay cannot be played.")
            assert page.request.get(re.sub(r"[^/]+/$", "replay-0", address)).status == 404
        finally:
            view.kill()
    missing = invoke("view", tmp_path / "none")
    assert (missing.returncode, missing.stderr.startswith("There is no file")) == (2, True)
