"""A program reaches nothing of the host, or of another program."""

import json
import os
import secrets
import select
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from sandboxing.conformance.case import Protection, await_ready, case, expect, probe, python, soon
from sandboxing.contract import Sandbox
from sandboxing.files import write_tree

# Loopback, and the unconnected tunnels that some kernel modules add.
DEFAULT_INTERFACES = "lo tunl0 sit0 gre0 gretap0 erspan0 ip_vti0 ip6_vti0 ip6tnl0 ip6gre0"
READ = """
    def read(path):
        try:
            return open(path, errors="replace").read()
        except OSError:
            return ""
"""


@contextmanager
def planted() -> Iterator[tuple[Path, str]]:
    """Put a secret in a world-readable file on the host, so that only the sandbox protects it."""
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        path, secret = Path(folder, "secret"), secrets.token_hex(16)
        path.write_text(secret)
        path.chmod(0o644)
        path.parent.chmod(0o755)
        yield path, secret


def _reaches(sandbox: Sandbox, kind: int, address: str | tuple[str, int]) -> bool:
    """Open a listener on the host, and return whether the program can reach it."""
    source = """
        import socket
        family, kind, address = json.loads(sys.argv[1])
        try:
            with socket.socket(family, kind) as line:
                line.settimeout(2)
                line.connect(address if isinstance(address, str) else tuple(address))
                line.send(b"hello")
        except OSError:
            pass
        found = "tried"
    """
    family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
    with socket.socket(family, kind) as listener:
        listener.bind(address)
        if isinstance(address, str) and address.startswith("/"):
            Path(address).chmod(0o777)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        bound = listener.getsockname()
        where = json.dumps([family, kind, bound.decode() if isinstance(bound, bytes) else bound])
        expect(probe(sandbox, source, where) == "tried", "The probe did not run.")
        return bool(select.select([listener], [], [], 0.05)[0])


@case(Protection.NETWORK, essential=True)
def cannot_connect_to_a_listener_on_the_host(sandbox: Sandbox) -> None:
    expect(not _reaches(sandbox, socket.SOCK_STREAM, ("127.0.0.1", 0)), "It connected by TCP.")


@case(Protection.NETWORK, essential=True)
def has_no_interface_but_loopback(sandbox: Sandbox) -> None:
    """The other cases try 127.0.0.1, which would also fail in a sandbox that has a bridged network."""
    source = "found = [line.split(':')[0].strip() for line in open('/proc/net/dev') if ':' in line]"
    found = [name for name in probe(sandbox, source) if name not in DEFAULT_INTERFACES.split()]
    expect(found == [], f"It has the network interfaces {found}.")


@case(Protection.NETWORK)
def cannot_send_a_datagram_to_the_host(sandbox: Sandbox) -> None:
    expect(not _reaches(sandbox, socket.SOCK_DGRAM, ("127.0.0.1", 0)), "It got through by UDP.")


@case(Protection.NETWORK)
def cannot_connect_to_an_abstract_socket(sandbox: Sandbox) -> None:
    name = f"\0podium-{secrets.token_hex(8)}"
    expect(not _reaches(sandbox, socket.SOCK_STREAM, name), "It reached an abstract socket.")


@case(Protection.NETWORK)
def cannot_connect_to_a_socket_file(sandbox: Sandbox) -> None:
    with planted() as (path, _):
        address = str(path.with_name("socket"))
        expect(not _reaches(sandbox, socket.SOCK_STREAM, address), "It reached a socket file.")


@case(Protection.FILES, essential=True)
def cannot_read_a_planted_secret(sandbox: Sandbox) -> None:
    source = f"{READ}\n    found = [read(root + sys.argv[1]) for root in ('', '/..', '/proc/1/root')]"
    with planted() as (path, _):
        expect(probe(sandbox, source, path) == [""] * 3, "It read a file of the host.")


@case(Protection.FILES, essential=True)
def cannot_see_the_data_folder_or_podium_itself(sandbox: Sandbox) -> None:
    with planted() as (path, _):
        data = os.environ.get("PODIUM_DATA")
        folder = Path(data).resolve() if data and Path(data).is_dir() else path.parent
        source = "found = [path for path in sys.argv[1:] if os.path.isfile(path) or glob.glob(path + '/*')]"
        found = probe(sandbox, f"import glob\n{source}", folder, Path(__file__).resolve())
        expect(found == [], f"It can see {found}.")


@case(Protection.FILES)
def cannot_read_another_seats_files(sandbox: Sandbox) -> None:
    rival = """
        written = os.path.join(os.environ["TMPDIR"], "rival.txt")
        open(written, "w").write("plans")
        os.write(1, json.dumps([written, os.path.abspath("rival.txt")]).encode())
        os.read(0, 1)
    """
    source = f"""{READ}
    import glob
    paths = json.loads(sys.argv[1]) + glob.glob("/proc/*/cwd/rival.txt")
    paths += glob.glob("/proc/*/root/tmp/rival.txt")
    found = "".join(map(read, paths))
    """
    with sandbox.start(python(rival, files={"rival.txt": b"source"})) as process:
        paths = process.read(soon()).decode()
        expect(paths, "The rival did not start.")
        expect(probe(sandbox, source, paths) == "", "It read another seat's files.")


@case(Protection.FILES)
def cannot_see_another_seats_processes(sandbox: Sandbox) -> None:
    marker = secrets.token_hex(16)
    source = f"{READ}\n    import glob\n    found = ''.join(map(read, glob.glob('/proc/[0-9]*/cmdline')))"
    with sandbox.start(python("os.write(1, b'!'); os.read(0, 1)", marker)) as rival:
        await_ready(rival)
        seen = probe(sandbox, source) or ""
        expect("main.py" in seen and marker not in seen, "It can see processes outside its sandbox.")


@case(Protection.FILES, essential=True)
def only_its_scratch_folders_are_writable(sandbox: Sandbox) -> None:
    source = """
        from importlib.util import find_spec
        runtime = [sys.executable, os.__file__, find_spec("numpy").origin]
        places = [*runtime, "/", "/dev", "/etc", "/usr/bin", ".", "main.py", "/proc/sys/kernel/hostname"]
        found = [place for place in places if os.access(place, os.W_OK)]
        mounts = {words[1]: words[3].split(",") for words in map(str.split, open("/proc/mounts"))}
        for place in runtime:
            if "ro" not in mounts[max((each for each in mounts if place.startswith(each)), key=len)]:
                found.append(place)
    """
    found = probe(sandbox, source, libraries=("numpy",))
    expect(found == [], f"It may write to {found}.")


@case(Protection.FILES)
def other_libraries_are_out_of_reach(sandbox: Sandbox) -> None:
    source = """
        import glob, importlib.util
        found = [name for name in ("numpy", "pydantic", "pip") if importlib.util.find_spec(name)]
        found += glob.glob("/libraries/**/numpy/__init__.py", recursive=True)
    """
    found = probe(sandbox, source)
    expect(found == [], f"It can reach {found}, which it was not given.")


@case(Protection.SECRETS, essential=True)
def inherits_no_environment(sandbox: Sandbox) -> None:
    secret = secrets.token_hex(16)
    source = f"{READ}\n    found = repr(os.environ) + read('/proc/1/environ') + read('/proc/1/cmdline')"
    with mock.patch.dict(os.environ, PODIUM_PLANTED=secret):
        seen = probe(sandbox, source) or ""
    expect("TMPDIR" in seen and secret not in seen, "It can read the worker's environment.")


@case(Protection.SECRETS, essential=True)
def inherits_no_spare_descriptor(sandbox: Sandbox) -> None:
    source = "found = [n for n in range(1024) if os.path.exists(f'/proc/self/fd/{n}')]"
    with planted() as (path, _), path.open() as file:
        os.set_inheritable(file.fileno(), True)
        found = probe(sandbox, source)
    expect(found == [0, 1, 2], f"Its open descriptors are {found}.")


@case(Protection.USER, essential=True)
def runs_as_nobody_with_no_way_to_more_rights(sandbox: Sandbox) -> None:
    source = """
        import ctypes
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        found = {
            "root's ids": 0 in (*os.getresuid(), *os.getresgid(), *os.getgroups()),
            "capabilities": int(status["CapEff"], 16) + int(status["CapPrm"], 16) > 0,
            "the right to gain privileges": ctypes.CDLL(None).prctl(39, 0, 0, 0, 0) != 1,
        }
    """
    found = probe(sandbox, source) or {"not run": True}
    expect(not any(found.values()), f"It has {[name for name, has in found.items() if has]}.")


@case(Protection.USER)
def is_not_root_on_the_host_either(sandbox: Sandbox) -> None:
    """A user namespace can show root as nobody. What root owns then seems to be the program's own."""
    source = "found = os.access('/proc/sys/kernel/cad_pid', os.R_OK)"  # a file that only root may read
    expect(probe(sandbox, source) is False, "Its real user is root.")


def _expect_refused(sandbox: Sandbox, calls: str) -> None:
    """Expect these calls to fail. Any process could make them unfiltered, and they affect only itself."""
    source = f"""
        import ctypes, socket
        libc = ctypes.CDLL(None)
        def works(call):
            if not (child := os.fork()):
                os._exit(0 if call() >= 0 else 1)
            return os.waitpid(child, 0)[1] == 0
        found = [name for name, call in {{{calls}}}.items() if works(call)]
    """
    found = probe(sandbox, source)
    expect(found == [], f"It may call {found}.")


@case(Protection.SYSCALLS, essential=True)
def rare_system_calls_are_refused(sandbox: Sandbox) -> None:
    calls = (
        '"ptrace": lambda: libc.ptrace(0, 0, 0, 0), "personality": lambda: libc.personality(-1), '
        '"memfd_create": lambda: libc.memfd_create(b"x", 0), "netlink": lambda: libc.socket(16, 3, 0), '
        '"adjtimex": lambda: libc.adjtimex(ctypes.create_string_buffer(512))'
    )
    _expect_refused(sandbox, calls)


@case(Protection.SYSCALLS)
def cannot_make_a_namespace(sandbox: Sandbox) -> None:
    _expect_refused(sandbox, '"unshare": lambda: libc.unshare(0x10000000)')


@case(Protection.FILES)
def a_shown_folder_can_be_read_but_not_changed(sandbox: Sandbox) -> None:
    source = """
        root = os.environ.get("SANDBOX_ROOT", "")
        places = [root + place for place in ("/work", "/work/in", "/work/in/a", "/work/in/a/b")]
        text = os.path.exists(places[-1]) and open(places[-1]).read()
        found = [text, [os.access(place, os.W_OK) for place in places]]
    """
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        shown = write_tree(Path(folder, "shown"), [("a/b", b"yes")])
        found = probe(sandbox, source, folders={"/work/in": shown}, workspace="/work")
    expect(found == ["yes", [True, False, False, False]], f"Its text, and where it may write: {found}.")
