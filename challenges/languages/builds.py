"""Compiles a program in a sandbox, once, and describes how to start the result."""

import hashlib
import io
import tarfile
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from challenges.contracts.faults import CompileError
from challenges.files.cache import cached_folder, digest_of
from challenges.languages import toolchains
from challenges.languages.language import Language
from challenges.languages.source import Source
from sandboxing import runtime
from sandboxing.contract import MB, Exit, Limits, Program, Sandbox, SandboxFailure
from sandboxing.files import Executable, Files, read_file, tar_stream, walk, write_tree

STORED_VERSION = b"podium-build 1 "
MAX_PRODUCT_MB = 128
COMPILE_LIMITS = Limits(wall_seconds=60, memory_mb=2048, processes=256)
SAMPLE_LIMITS = Limits(wall_seconds=30, memory_mb=1024)
FOLDER = "/entry"
WORK = "work"  # under $TMPDIR
# A program that is given files, or may write, works in a copy of its folder.
ENTER = """
given=$PWD
[ -n "$SANDBOX_IMAGE" ] || PATH=$given/bin:$TOOLS
if [ -n "$IS_COPY" ]; then
    cp -RL "$SANDBOX_ROOT/entry" "$TMPDIR/work" && chmod -R u+w "$TMPDIR/work"
    [ ! -d files ] || { cp -Rf files/. "$TMPDIR/work" && chmod -R u+w "$TMPDIR/work"; }
    cd "$TMPDIR/work"
else
    cd "$SANDBOX_ROOT/entry"
fi
"""
RUN = """
ulimit -s unlimited 2>/dev/null || true
for each; do shift; case $each in ./*) each=$PWD/${each#./};; esac; set -- "$@" "$each"; done
"""


@dataclass(frozen=True)
class Build:
    """A compiled program, as a read-only folder with its source and what the compiler made."""

    language: Language
    folder: Path
    main: str = ""

    def program(
        self,
        sandbox: Sandbox,
        limits: Limits,
        arguments: Sequence[str] = (),
        *,
        stdin: bytes | None = None,
        files: Files | None = None,
        outputs: Sequence[str] = (),
        may_write: bool = False,
        is_gated: bool = False,
    ) -> Program:
        """Return the sandbox's program. With no `stdin`, its input is the process's.

        An argument that begins with "./" becomes an absolute path. If `is_gated`, the program starts only
        after the first line of the process's input.
        """
        redirection = "" if stdin is None else '<"$given/input"'
        script = f'{RUN}{"read -r _" * is_gated}\nexec {self.language.run} "$@" {redirection}'
        given = {f"files/{name}": content for name, content in (files or {}).items()}
        given |= {} if stdin is None else {"input": stdin}
        is_copy = bool(files or outputs or may_write)
        program = self.shell(sandbox, limits, script, arguments, is_copy)
        return replace(
            program, files={**program.files, **given}, outputs=tuple(f"{WORK}/{each}" for each in outputs)
        )

    def shell(
        self, sandbox: Sandbox, limits: Limits, script: str, arguments: Sequence[str], is_copy: bool
    ) -> Program:
        """Return a program that runs the script in this folder, with the language's tools."""
        toolchain = _toolchain(self.language, sandbox)
        environment = {
            **self.language.environment,
            "TOOLS": toolchain.search_path,
            "PYTHON": "python3" if sandbox.fixed_image() else str(runtime.interpreter()),
            "MAIN": f"./{self.main}",
            "MEMORY_MB": str(limits.memory_mb),
            "IS_COPY": "yes" * is_copy,
        }
        return Program(
            command=("sh", "-ec", ENTER + script, "sh", *arguments),
            files={"bin/python3": runtime.python_shim()},
            environment=environment,
            limits=limits,
            folders={FOLDER: self.folder},
            host_paths=toolchain.paths,
        )


def build(source: Source, sandbox: Sandbox, limits: Limits = COMPILE_LIMITS, stored: bytes = b"") -> Build:
    """Return the source's build: from this machine's cache, from `stored`, or by compiling it.

    `stored` is used only if it was made from the same source with the same compiler. Raises CompileError
    if the source is at fault, and SandboxFailure if the compiler does not work here.
    """
    header = STORED_VERSION + (key := _key(source, sandbox)).encode()

    def make(draft: Path) -> None:
        if stored.startswith(header):
            products = _read_tar(zlib.decompress(stored.removeprefix(header)))
        else:
            if source.language.sample:
                check(source.language, sandbox)
            products = _compile(source, sandbox, limits, draft.with_name("source"))
        write_tree(draft, {**source.files, **products}.items())

    return Build(source.language, cached_folder("builds", key, make), source.main)


def packed(source: Source, made: Build) -> bytes:
    """Return what the compiler added to the source, for `build` on another worker."""
    products = (
        (name, each) for name, path in walk(made.folder) if _is_new(source, name, each := read_file(path))
    )
    return STORED_VERSION + made.folder.name.encode() + zlib.compress(b"".join(tar_stream(products)), 1)


def check(language: Language, sandbox: Sandbox, *, again: bool = False) -> None:
    """Compile and run the language's sample, so that a broken compiler is never blamed on a team.

    A success is remembered, unless `again` is set. Raises SandboxFailure.
    """
    source = Source.of({language.sample_name: language.sample.encode()}, language)
    if again:
        with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
            _try_sample(source, sandbox, Path(scratch, "draft"))
    else:
        cached_folder("languages", _key(source, sandbox), partial(_try_sample, source, sandbox))


def _try_sample(source: Source, sandbox: Sandbox, draft: Path) -> None:
    failure = f"{source.language.title} does not work in this worker's sandbox."
    try:
        products = _compile(source, sandbox, COMPILE_LIMITS, draft.with_name("source"))
    except CompileError as error:
        raise SandboxFailure(f"{failure} Its sample does not compile. {error.detail.strip()}") from None
    made = Build(
        source.language,
        write_tree(draft.with_name("built"), {**source.files, **products}.items()),
        source.main,
    )
    ending, output = sandbox.run(made.program(sandbox, SAMPLE_LIMITS, stdin=b""))
    if ending.code or output.strip() != b"ok":
        raise SandboxFailure(f"{failure} Its sample ended with code {ending.code}. {ending.log.strip()}")
    draft.mkdir()


def _compile(source: Source, sandbox: Sandbox, limits: Limits, scratch: Path) -> dict[str, bytes]:
    """Return the files that the compiler made or changed."""
    if not source.language.compile:
        return {}
    size_mb = sum(map(len, source.files.values())) // MB + 1
    kept_mb = size_mb + MAX_PRODUCT_MB
    # Its files are in memory, and are there twice at the end: as they are, and in the tar.
    limits = replace(limits, disk_mb=3 * kept_mb, kept_mb=kept_mb, memory_mb=limits.memory_mb + 2 * size_mb)
    script = f'exec >&2 </dev/null\n{source.language.compile}\ntar -chf "$TMPDIR/build.tar" .'
    uncompiled = Build(source.language, write_tree(scratch, source.files.items()), source.main)
    names = [f"./{name}" for name in source.code_files]  # so that no name is taken for an option
    program = uncompiled.shell(sandbox, limits, script, names, is_copy=True)
    ending, _ = sandbox.run(replace(program, outputs=("build.tar",), toolchain=True))
    if ending.code or ending.limit or "build.tar" not in ending.outputs:
        raise CompileError(_verdict(ending, limits), f"\n{ending.log.rstrip()}".rstrip())
    return {
        name: each
        for name, each in _read_tar(ending.outputs["build.tar"]).items()
        if _is_new(source, name, each)
    }


def _verdict(ending: Exit, limits: Limits) -> str:
    if ending.limit:
        return f"The program does not compile: the compiler passed {limits.describe(ending.limit)}."
    if ending.code:
        return "The program does not compile."
    return f"The compiled program is larger than {MAX_PRODUCT_MB} MB."


def _read_tar(content: bytes) -> dict[str, bytes]:
    """Return the ordinary files. A compiler may run an entry's code, so nothing in the tar is trusted."""
    files, bytes_left = dict[str, bytes](), 2 * len(content)
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                is_file = member.islnk() or (member.isreg() and not member.issparse())
                if (
                    is_file
                    and not path.is_absolute()
                    and ".." not in path.parts
                    and (file := archive.extractfile(member))
                ):
                    files[str(path)] = data = (Executable if member.mode & 0o100 else bytes)(file.read())
                    if (bytes_left := bytes_left - len(data)) < 0:
                        raise tarfile.TarError
    except (tarfile.TarError, KeyError, RecursionError):
        raise CompileError("The compiler's output cannot be read.") from None
    return files


def _is_new(source: Source, name: str, content: bytes) -> bool:
    old = source.files.get(name)
    return old != content or isinstance(old, Executable) != isinstance(content, Executable)


def _toolchain(language: Language, sandbox: Sandbox) -> toolchains.Toolchain:
    if sandbox.fixed_image():
        return toolchains.Toolchain()
    if (found := toolchains.find(language)) is None:
        raise SandboxFailure(
            f"{language.title} is not installed here: it needs {' and '.join(language.tools)}."
        )
    return found


def _key(source: Source, sandbox: Sandbox) -> str:
    files = [(name, hashlib.sha256(source.files[name]).hexdigest()) for name in sorted(source.files)]
    compiler = sandbox.fixed_image() or _toolchain(source.language, sandbox).version
    return digest_of(source.language.model_dump_json(), source.main, files, compiler)
