import pytest

from challenges.languages import builds
from challenges.languages.language import VARIABLE, languages
from challenges.languages.source import Source, SourceError
from scoring.plugin import SettingsError
from tests.support.programs import RIGHT, doubling, judge, need


@pytest.mark.parametrize(
    ("names", "language", "main"),
    [
        (["a.C"], "cpp", ""),
        (["A.CPP", "b.c", "b.h"], "cpp", ""),
        (["A.PY"], "python3", "A.PY"),
        (["lib.py", "main.py", "weights.bin"], "python3", "main.py"),
        (["src/lib.rs", "src/main.rs", "plot.py"], "rust", "src/main.rs"),
    ],
)
def test_the_language_and_the_main_file_are_detected(names, language, main):
    source = Source.of(dict.fromkeys(names, b""))
    assert (source.language.name, source.main) == (language, main)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.txt"], "No file is in a known"),
        (["a.go", "b.js"], "Go and JavaScript"),
        (["a.py", "b.py"], "not clear"),
    ],
)
def test_an_unclear_program_is_refused(names, message):
    with pytest.raises(SourceError, match=message):
        Source.of(dict.fromkeys(names, b""))


def test_an_operator_adds_a_language(tmp_path, monkeypatch, sandbox):
    (own := tmp_path / "own.toml").write_text(
        """[sh]\ntitle = "Shell"\nsuffixes = [".sh"]\nmain = ["main.sh"]\nrun = 'sh "$MAIN"'"""
    )
    monkeypatch.setenv(VARIABLE, str(own))
    assert judge(tmp_path, doubling(), "read n; echo $((2 * n))", name="a.sh")["code"] == "AC"
    assert judge(tmp_path, doubling(), RIGHT.encode("utf-16"))["code"] == "AC"
    (bad := tmp_path / "bad.toml").write_text("[sh]\ntitle = 'Shell'")
    monkeypatch.setenv(VARIABLE, str(bad))
    with pytest.raises(
        SettingsError, match=r"bad.toml, which PODIUM_LANGUAGES names, under \[sh\]: suffixes"
    ):
        languages()


def test_a_stored_build_runs_on_a_worker_that_never_compiled_it(tmp_path, monkeypatch, backend):
    need("c")
    source = Source.of({"a.c": b'#include <stdio.h>\nint main() { puts("stored"); }'})
    stored = builds.packed(source, builds.build(source, backend))
    monkeypatch.setenv("PODIUM_CACHE", str(tmp_path))
    monkeypatch.delattr(builds, "_compile")
    made = builds.build(source, backend, stored=stored)
    assert backend.run(made.program(backend, builds.SAMPLE_LIMITS, stdin=b""))[1] == b"stored\n"
