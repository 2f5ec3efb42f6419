"""The sandbox's protections hold for native code, and while a program is compiled."""

import socket
from dataclasses import replace

import pytest

from challenges.contracts.faults import CompileError
from challenges.languages import builds
from challenges.languages.source import Source
from sandboxing.contract import Limit, Limits
from tests.support.programs import SECRET_NUMBER, doubling, judge, need

NAMES = "stdio stdlib unistd fcntl sched arpa/inet sys/mount"
HEADERS = "".join(f"#include <{each}.h>\n" for each in NAMES.split())
LIMITS = Limits(wall_seconds=20, cpu_seconds=5, memory_mb=64, processes=16, disk_mb=4, output_mb=1)
COMPILE_LIMITS = replace(builds.COMPILE_LIMITS, wall_seconds=1, memory_mb=256)
DOUBLING_MACROS = "#define M0 1+\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(50))


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch, request):
    """So that each backend compiles for itself."""
    need("c")
    name = request.node.callspec.params.get("backend", "") if hasattr(request.node, "callspec") else ""
    monkeypatch.setenv("PODIUM_CACHE", str(tmp_path_factory.getbasetemp() / f"hostile-{name}"))


def run_c(backend, body):
    made = builds.build(
        Source.of({"a.c": f"#define _GNU_SOURCE\n{HEADERS}int main() {{ {body} }}".encode()}), backend
    )
    return backend.run(made.program(backend, LIMITS, stdin=b""))


def refusal(backend, source, name="a.c", limits=builds.COMPILE_LIMITS):
    with pytest.raises(CompileError) as error:
        builds.build(Source.of({name: source.encode()}), backend, limits)
    return str(error.value)


@pytest.mark.parametrize("source", ['#include "{}"', '__asm__(".incbin \\"{}\\""); int main() {{}}'])
def test_a_compiler_cannot_include_a_host_file(backend, tmp_path, source):
    (secret := tmp_path / "secret.h").write_text("the_secret")
    secret.chmod(0o644)
    message = refusal(backend, source.format(secret))
    assert "the_secret" not in message
    assert "No such file" in message or "not found" in message


def test_rust_cannot_either(sandbox, tmp_path):
    need("rust")
    (secret := tmp_path / "secret").write_text("the_secret")
    assert "No such file" in refusal(
        sandbox, f'fn main() {{ print!("{{}}", include_str!("{secret}")) }}', "a.rs"
    )


@pytest.mark.parametrize(
    "source", [f"{DOUBLING_MACROS}#if M50 1\n#endif", '#include "/dev/zero"'], ids=["time", "memory"]
)
def test_a_compiler_that_never_ends_is_stopped(backend, source):
    message = refusal(backend, source, limits=COMPILE_LIMITS)
    assert "the compiler passed the" in message or "out of memory" in message


def test_a_compiler_cannot_fill_the_disk_or_the_log(backend):
    assert "limit" in refusal(
        backend, "char a[1L << 30] = {1}; int main() {}", limits=replace(COMPILE_LIMITS, wall_seconds=30)
    )
    assert 10_000 < len(refusal(backend, f"#error {'x' * 400_000}\n")) < 300_000


@pytest.mark.parametrize(
    ("body", "limits"),
    [
        ('for (;;) puts("xxxxxxxxxxxxxxx");', [Limit.OUTPUT]),
        ("for (;;) { volatile char *a = malloc(4096); a[0] = 1; }", [Limit.MEMORY]),
        ("for (;;) if (!fork()) pause();", [Limit.PROCESSES]),
        ('FILE *f = fopen("/tmp/a", "w"); for (;;) fputs("xxxxxxxxxxxxxxxx", f);', [Limit.DISK]),
    ],
    ids=["output", "memory", "processes", "disk"],
)
def test_native_code_is_stopped_at_each_limit(backend, body, limits):
    assert run_c(backend, body)[0].limit in limits


def test_native_code_reaches_no_file_socket_or_privilege_of_the_host(backend, tmp_path):
    (secret := tmp_path / "secret").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = (
            f"(struct sockaddr_in) {{AF_INET, htons({listener.getsockname()[1]}), {{htonl(0x7f000001)}}}}"
        )
        tries = {
            "read": f'open("{secret}", O_RDONLY)',
            "write": 'open("a.out.new", O_WRONLY | O_CREAT, 0644)',
            "connect": f"connect(socket(AF_INET, SOCK_STREAM, 0), (void *) &{address}, 16)",
            "unshare": "unshare(CLONE_NEWUSER)",
            "mount": 'mount("none", "/tmp", "tmpfs", 0, 0)',
            "setuid": "setuid(0)",
            "control": 'open("a.c", O_RDONLY)',
        }
        body = "".join(f'if ({call} >= 0) puts("{name}");' for name, call in tries.items())
        assert run_c(backend, body)[1] == b"control\n"


def test_an_entry_finds_no_answer_and_no_validator(tmp_path, sandbox):
    source = """#define _GNU_SOURCE
        #include <ftw.h>
        #include <stdio.h>
        #include <string.h>
        int visit(const char *path, const struct stat *status, int type, struct FTW *place) {
            if (strstr(path, ".ans") || strstr(path, "judge.py") || strstr(path, "a.out"))
                fprintf(stderr, "%s\\n", path);
            return strcmp(path, "/usr") && strcmp(path, "/proc") ? 0 : FTW_SKIP_SUBTREE;
        }
        int main() { nftw("/", visit, 9, FTW_PHYS | FTW_ACTIONRETVAL); return 1; }"""
    files = doubling({"output_validator/judge.py": ""}, {"secret/1": SECRET_NUMBER})
    assert judge(tmp_path, files, source, name="a.c")["cases"][0]["log"] == "/entry/a.out\nExit code 1."
