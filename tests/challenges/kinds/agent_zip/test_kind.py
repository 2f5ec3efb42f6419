import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.files.documents import DocumentError
from challenges.kinds.agent_zip import manifest
from challenges.resources import lock
from podium.plugin import AgentZip, Entry, EntryRejected
from tests.support.agents import FIX, agent_files, play, raw_zip, zipped

KIND = AgentZip()
MANIFEST = agent_files()["agent.yaml"].decode()
RANDOM = "q7Lm2Xw9Rt4Zb8Nc1Vd6Hs3Jk5Pf0GyAe2Uo7Ti4Wn9Bx"


def with_file(name, text):
    return zipped({**agent_files(), name: text if isinstance(text, bytes) else text.encode()})


def test_a_zip_from_windows_runs_like_a_clean_one(sandbox):
    files = agent_files(f"assert Path('données.txt').exists(); edit({FIX!r}); complete()", "0.1")
    members = [
        ("Mon Agent\\Agent.YAML", files["agent.yaml"].decode().replace("\n", "\r\n").encode("utf-8-sig")),
        ("Mon Agent\\requirements.lock", "# none\r\n".encode("utf-16")),
        ("Mon Agent\\src\\main.py", files["src/main.py"].replace(b"\n", b"\r\n")),
        ("Mon Agent\\données.txt".encode("cp850"), b""),
    ]
    KIND.check(entry := Entry("Mon Agent.ZIP", raw_zip(members)))
    assert (KIND.label(entry), play(sandbox, entry).judgement.grade) == ("probe 1.10", "succeeded")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (Entry("a.zip", bytes(21 << 20)), "the limit is 20 MiB"),
        (zipped({f"{number}": b"" for number in range(1001)}), "limit of 1,000 files"),
        (zipped({"a/agent.yaml": b"", "b/x": b""}), "no agent.yaml at the top of the zip. It has 'a', 'b'"),
        (
            zipped({"agent.yaml": MANIFEST.encode(), "requirements.txt": b"six"}),
            "requirements.txt is not read",
        ),
        (with_file("agent.yaml", "a: [1"), "Line 1 of agent.yaml is not valid YAML"),
        (with_file("agent.yaml", ""), "schema_version: Field required"),
        (with_file("agent.yaml", 'agent: {name: "a\\nb"}'), "agent.name: Write it on one line"),
        (with_file("agent.yaml", "[" * 5000), "nested too deeply"),
        (with_file("agent.yaml", b"a:\n \xff"), "Line 2 of agent.yaml is not UTF-8"),
        (
            with_file("agent.yaml", MANIFEST.replace('"1"', '"2"')),
            "protocol.version: Input should be '0.1' or '1'",
        ),
        (with_file("agent.yaml", MANIFEST.replace("3.11", "2.7")), "runtime.profile must be python-3.11"),
        (with_file("agent.yaml", MANIFEST.replace("managed", "docker")), "runtime.type"),
        (
            with_file("agent.yaml", MANIFEST.replace('["python", "-m", "src.main"]', "run")),
            "list of arguments",
        ),
        (with_file("agent.yaml", MANIFEST.replace('"-m"', r'"\0"')), "entrypoint.1"),
        (with_file("agent.yaml", MANIFEST.replace('"-m"', r'"\ud800"')), "entrypoint.1"),
        (with_file("src/k.py", f"\nKEY = 'sk-proj-{RANDOM}'"), "Line 2 of 'src/k.py' looks like an API key"),
        (with_file(".env", f"KEY=ghp_{RANDOM[:36]}".encode("utf-16")), "'.env' looks like an API key"),
        (
            with_file("id", f"-----BEGIN OPENSSH PRIVATE {'KEY'}-----\n{RANDOM}"),
            "'id' looks like a private key",
        ),
        (with_file("send.sh", f"Bearer podium_{RANDOM[:43]}"), "a team's token"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused_is_named(entry, cause):
    with pytest.raises(EntryRejected, match=cause) as refusal:
        KIND.check(entry)
    assert RANDOM[:20] not in str(refusal.value)


def test_what_only_resembles_a_key_is_taken():
    text = f"task-{RANDOM} sk-your-key-0123456789abcdef sk-learn-is-a-fine-library PRIVATE KEY-----'"
    assert KIND.check(with_file("README.md", text)) is None


def test_a_lock_may_have_what_pip_compile_writes():
    text = f"""# made by a tool
Some_Thing[extra] == 1.0 \\
    --hash=sha256:{"A" * 64} \\
    --hash=sha256:{"b" * 64}
    # via other
old==2 ; python_version < "3"
some-thing==1.0.0
"""
    assert [(str(pin), pin.hashes) for pin in lock.read(text.encode())] == [
        ("some-thing==1.0", ("a" * 64, "b" * 64))
    ]


@pytest.mark.parametrize(
    "line",
    [
        "a",
        "a>=1",
        "a==1.*",
        "a===one",
        "a==1,==2",
        "a @ http://127.0.0.1/a.whl",
        "-e ../a",
        "a==1 --pre",
        "b==2",
    ],
)
def test_a_lock_has_nothing_but_pins(line):
    with pytest.raises(DocumentError, match=r"Line 2 of requirements\.lock"):
        lock.read(f"b==1\n{line}".encode())


@given(st.text("ab=1.;<'[] \n\\#-:{}&*!\"", max_size=40), st.sampled_from([lock, manifest]))
def test_any_text_is_read_or_refused_by_name(text, reader):
    try:
        assert isinstance(reader.read(text.encode()), list)
    except DocumentError as error:
        refusal = str(error)
    else:
        refusal = reader.NAME
    assert reader.NAME in refusal


def test_an_entrypoint_that_aliases_make_huge_is_the_agents_own_error(sandbox):
    long = MANIFEST.replace('"src.main"', f'"src.main", &a "{"é" * 1000}"' + ", *a" * 90)
    assert play(sandbox, with_file("agent.yaml", long)).judgement.grade == "agent_error"
