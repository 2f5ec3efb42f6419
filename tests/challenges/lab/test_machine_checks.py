import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from challenges.files.archive import pack
from challenges.lab.challenge import Lab
from competitions.blobs import digest_of
from formats.lab.contracts.values import BriefError
from formats.lab.local_runner import shelf_of
from podium.plugin import Entry, EntryRejected
from sandboxing.files import write_tree
from tests.support.agents import raw_zip
from tests.support.lab import brief_zip, bundle, example, zipped

SHELF = shelf_of(Lab(), None)
MANIFEST, FILES = example()
SVG, PNG, LOG = "artifacts/clock.svg", "evidence/screenshot.png", "evidence/run.log"
LINK = {"id": "more", "kind": "external-link", "location": "https://example.org/run"}
PROMPT = (Lab.briefs / "clock-face/prompt.md").read_bytes()


def picture(format, size=(64, 64)):
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 50).resize(size).save(saved := io.BytesIO(), format)
    return saved.getvalue()


PICTURES = {format: picture(format) for format in ("gif", "webp", "jpeg")}
JPEG_WITHOUT_TABLES = bytes.fromhex("ffd8 ffc0 000b 08 0001 0001 01 011100 ffda 0008 010100 003f00 7f ffd9")
HUGE_GIF = PICTURES["gif"][:6] + b"\xff" * 4 + PICTURES["gif"][10:]


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def examine(entry):
    Lab.entry.check(entry)
    return Lab().examine(entry, SHELF)


def findings(entry):
    with pytest.raises(EntryRejected) as refusal:
        examine(entry)
    return [line.removeprefix("- ") for line in str(refusal.value).splitlines()[1:]]


@pytest.mark.parametrize("name", FILES)
def test_a_changed_byte_in_any_file_is_named(name):
    changed = bytearray(FILES[name])
    changed[len(changed) // 2] ^= 1
    finding, *_ = findings(zipped(MANIFEST, FILES | {name: bytes(changed)}))
    assert finding.startswith(f"{name!r} has changed")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (bundle(prompt_echo__sha256="0" * 64), "The prompt hash is 000"),
        (bundle(challenge__version=7), "has no version '7'. It has: 1."),
        (bundle(challenge__id="sundial"), "no brief 'sundial'. There is: clock-face, kiln-report,"),
        (bundle(prompt_echo=None), "as prompt.md, beside result.json, and `podium pack`"),
        (bundle(prompt_echo__sha256=digest_of(PROMPT.rstrip())), "lacks only the final newline"),
        (bundle(files={"prompt.md": PROMPT + b"Hint."}), "'prompt.md' in the bundle is not the prompt"),
        (bundle(executed_at="9999-12-31T23:59:59-12:00"), "in the year 9999"),
        (bundle(executed_at="0001-01-01T00:00:00+14:00"), "in the year 1."),
        (bundle(ours=nested(32)), "the limit is 32 levels"),
        (zipped(b" \n", FILES), "result.json is empty"),
        (zipped(b"// Mine\n{}", FILES), "JSON has no comments"),
        (zipped(b"Here it is:\n```json\n{}\n```", FILES), "inside the Markdown fence"),
        (bundle(executor__model__name="a\u200db"), "without control or invisible characters"),
        (bundle(files={PNG: JPEG_WITHOUT_TABLES}), "a damaged JPEG, GIF or WebP"),
        (bundle(files={PNG: picture("jpeg", (1920, 1080))[:2000]}), "a damaged JPEG, GIF or WebP"),
        (bundle(files={PNG: HUGE_GIF}), "more than 178 million pixels"),
        (bundle(files={PNG: b"GIF89a"}), "a damaged JPEG, GIF or WebP"),
        *(
            (bundle(files={PNG: each[: len(each) * 3 // 4]}), "a damaged JPEG, GIF or WebP")
            for each in PICTURES.values()
        ),
        (bundle(files={PNG: FILES[PNG][:33] + FILES[PNG][-12:]}), "a damaged PNG image"),
        (bundle(files={SVG: b"<svg"}), "cut short"),
        (bundle(files={SVG: b"<svg><g></svg>"}), "not well-formed"),
        (bundle(files={LOG: bytes(range(1, 256))}), "listed as log, but it is binary data"),
        (bundle(files={SVG: b"Tick."}, artifacts__0__kind="log"), "required artifact 'clock.svg' (svg)"),
        (
            bundle(files={"again": FILES[PNG]}, reproducibility__instructions_path="again"),
            "must be text, but 'again' is a PNG",
        ),
        (
            bundle(criterion_outcomes__1__evidence_refs=["log"]),
            "'face' needs evidence of the kind screenshot",
        ),
        (
            bundle(criterion_outcomes__0__evidence_refs=["log", "x"]),
            "cites the evidence 'x', which is not listed",
        ),
        (
            zipped(MANIFEST, {SVG: FILES[SVG], PNG: FILES[PNG]}),
            "'evidence/run.log' is listed, but is not in the bundle",
        ),
        (bundle(criterion_outcomes=MANIFEST["criterion_outcomes"][:1]), "'face' has no outcome"),
        (
            bundle(criterion_outcomes=MANIFEST["criterion_outcomes"] + MANIFEST["criterion_outcomes"][1:]),
            "two outcomes",
        ),
        (bundle(criterion_outcomes__0__passed=False), "The claim passes, but the criterion 'hands' does not"),
        (bundle(claim__passed="yes"), "claim.passed: Input should be a valid boolean"),
        (
            zipped(MANIFEST | {"artifacts": []}, {LOG: FILES[LOG], PNG: FILES[PNG]}),
            "required artifact 'clock.svg'",
        ),
        (
            bundle(budget_actual={"wall_clock_minutes": 10.5}),
            "It took 10.5 minutes, and the budget allows 10",
        ),
        (bundle(budget_actual={"output_files": 2}), "2 output files"),
        (bundle(files={SVG: b"<!doctype html><svg/>"}), "listed as svg, but it is an HTML page"),
        (bundle(files={PNG: FILES[SVG]}), "listed as screenshot, but it is an SVG image"),
        (bundle(files={PNG: FILES[PNG][:200]}), "a damaged PNG image"),
        (bundle(files={LOG: FILES[PNG]}), "listed as log, but it is a PNG image"),
        (bundle(files={"stowaway.js": b"1"}), "'stowaway.js' is in the bundle, but is listed neither"),
        (bundle(evidence__0__sha256=None), "has no sha256"),
        (
            bundle(evidence=[*MANIFEST["evidence"], LINK | {"location": "javascript:1"}]),
            "begins with https://",
        ),
        (bundle(evidence=[*MANIFEST["evidence"], LINK | {"sha256": "0" * 64}]), "cannot have a hash"),
        (bundle(reproducibility={"status": "partially-reproducible"}), "write the differences down"),
        (bundle(reproducibility__instructions_path="again.md"), "'again.md', are not in the bundle"),
        (zipped(MANIFEST, FILES | {LOG: FILES[LOG].replace(b"\n", b"\r\n")}), "changed to CRLF"),
        (
            zipped(json.dumps(MANIFEST).replace('{"passed"', '{"passed": false, "passed"').encode(), FILES),
            "key 'passed' twice",
        ),
        (zipped(b'{"id": NaN}', FILES), "NaN is not a number"),
        (zipped(b"[" * 100_000, FILES), "nested too deeply"),
        (bundle(id="a\0b"), "In result.json, id"),
        (bundle(claim__summary="\ud800"), "In result.json, claim.summary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_named_and_no_other(entry, cause):
    [finding] = findings(entry)
    assert cause in finding


@pytest.mark.parametrize(
    "entry",
    [
        *(bundle(files={PNG: each}) for each in PICTURES.values()),
        bundle(files={LOG: b"\x1b[32mok\x1b[0m\x0f\x07 caf\xe9\r" * 9}),
        bundle(files={SVG: b'<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>'}),
        bundle(files={"prompt.md": PROMPT.replace(b"\n", b"\r\n")}),
        bundle(ours=nested(31)),
        zipped(f"```json\n{json.dumps(MANIFEST)}\n```\n".encode(), FILES),
    ],
)
def test_what_is_unusual_but_sound_passes(entry):
    assert examine(entry).claim.passed


def test_a_version_stays_as_it_was_written_through_packing(tmp_path):
    text = json.dumps(MANIFEST).replace('"example-model", "version": "1"', '"m", "version": 4.10')
    folder = write_tree(tmp_path / "mine", {**FILES, "result.json": text.encode()}.items())
    assert examine(Lab.entry.pack(folder)).claim.facts["Model"] == "m 4.10"


@pytest.mark.parametrize(
    ("paths", "missing"),
    [
        (["dark/clock.svg"], ["clock.svg"]),
        (["out/dark/clock.svg"], ["clock.svg"]),
        (["a/dark/clock.svg", "a/very/light/clock.svg"], []),
        (["dark/clock.svg", "a/dark/clock.svg"], []),
    ],
)
def test_one_file_is_only_one_of_the_required_artifacts(tmp_path, paths, missing):
    wanted = [{"path": each, "kind": "svg"} for each in ("clock.svg", "dark/clock.svg")]
    budget = {"wall_clock_minutes": 10, "output_files_max": 2}
    (briefs := tmp_path / "briefs.zip").write_bytes(brief_zip(artifacts=wanted, budget=budget))
    manifest = MANIFEST | {"artifacts": [MANIFEST["artifacts"][0] | {"path": each} for each in paths]}
    entry = zipped(manifest, {PNG: FILES[PNG], LOG: FILES[LOG], **dict.fromkeys(paths, FILES[SVG])})
    said = ""
    try:
        Lab().examine(entry, shelf_of(Lab(), briefs))
    except EntryRejected as rejection:
        said = str(rejection)
    assert said.split("'")[1::2] == missing


def test_all_findings_come_at_once():
    text = json.dumps(MANIFEST | {"prompt_echo": {"sha256": "f" * 64}}).replace("{", '{"id": 1, ', 1)
    found = " ".join(findings(zipped(text.encode(), {SVG: FILES[SVG] + b" ", PNG: FILES[PNG]})))
    assert all(
        each in found
        for each in ("'id' twice", "prompt hash", "clock.svg' has changed", "run.log' is listed")
    )


def test_a_bundle_from_windows_reads_like_a_clean_one():
    text = json.dumps(MANIFEST, indent=1).replace("\n", "\r\n").replace("artifacts/", "artifacts\\\\")
    text = text.replace(digest := MANIFEST["artifacts"][0]["sha256"], digest.upper())
    members = [(f"My run\\{name}".replace("/", "\\"), content) for name, content in FILES.items()]
    windows = examine(
        Entry("My run.zip", raw_zip([*members, ("My run\\Result.json", text.encode("utf-16"))]))
    )
    clean = examine(zipped(MANIFEST, FILES))
    assert (windows.claim, windows.files) == (clean.claim, clean.files)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "path", "kind"]), inner)
    ),
    max_leaves=4,
)


def places(value, path=()):
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return ["__".join(path), *(each for key, part in parts for each in places(part, (*path, str(key))))]


@given(st.sampled_from(places(MANIFEST)[1:]), JSON)
def test_any_value_anywhere_is_refused_or_gives_a_claim_that_can_be_read_again(place, value):
    with suppress(EntryRejected):
        passed = examine(bundle(**{place: value}))
        assert Lab().claim(passed.manifest, passed.brief) == passed.claim


def test_packing_fills_in_the_hashes_and_takes_only_what_is_listed(tmp_path):
    manifest, files = example()
    for item in (*manifest["artifacts"], *manifest["evidence"]):
        del item["sha256"]
    del manifest["prompt_echo"]
    manifest["reproducibility"]["instructions_path"] = "again.md"
    prompt = (Lab.briefs / "clock-face/prompt.md").read_bytes()
    files |= {
        "result.json": json.dumps(manifest).encode(),
        "again.md": b"Run it.",
        "notes.txt": b"",
        "prompt.md": prompt,
    }
    folder = write_tree(tmp_path / "mine", files.items())
    assert set(examine(Lab.entry.pack(folder)).files) == {SVG, PNG, LOG, "again.md"}
    (folder / "prompt.md").write_bytes(prompt.replace(b"\n", b"\r\n"))
    assert examine(Lab.entry.pack(folder)).brief.id == "clock-face"
    (folder / "prompt.md").write_bytes(prompt + b"Hint: 305 degrees.")
    assert "The prompt hash is" in findings(Lab.entry.pack(folder))[0]


def test_there_is_a_brief_for_each_tier():
    assert sorted(each.facts["Tier"][:2] for each in Lab().read_briefs(Lab.briefs)) == [
        "T0",
        "T1",
        "T2",
        "T3",
    ]


@pytest.mark.parametrize(
    ("tier", "minutes", "due"), [("T3", 5, "T3"), ("t1-compact", 5, "T1"), (None, 60, "T2"), (None, 90, "T3")]
)
def test_a_briefs_tier_is_its_own_or_else_its_budgets(tier, minutes, due):
    [brief] = Lab().read_briefs(
        brief_zip(tier=tier, budget={"wall_clock_minutes": minutes, "output_files_max": 1}, ours=[1])
    )
    assert (brief.facts["Tier"][:2], json.loads(brief.files["challenge.json"])["ours"]) == (due, [1])


def test_a_prompt_with_a_bom_and_crlf_is_the_same_prompt_and_an_edited_one_is_not():
    [brief] = Lab().read_briefs(brief_zip())
    saved = brief.prompt.replace("\n", "\r\n").encode("utf-8-sig")
    assert list(Lab().read_briefs(pack({**brief.files, "prompt.md": saved}.items()))) == [brief]
    with pytest.raises(BriefError, match="needs its new hash, and a new version"):
        list(Lab().read_briefs(pack({**brief.files, "prompt.md": saved + b"!"}.items())))
