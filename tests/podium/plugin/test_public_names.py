"""The surface that authors import, and what the manual says of it."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
import typing
from collections import defaultdict

import pytest

from challenges.files.archive import Archive, Bounds
from docs import generate_reference
from podium import plugin
from sandboxing.files import write_tree
from tests.support.contest import WORDS, collection, shouting
from tests.support.packages import ROOT

OURS = ("podium", "competitions", "leaderboards", "formats", "challenges", "scoring", "sandboxing")
REFERENCE = (ROOT / "docs/plugins.md").read_text()
BLOCKS = {
    found[2]: found[1] for found in re.finditer(r"```python\n([^`]*?^class (\w+)[^`]*)```", REFERENCE, re.M)
}
EXPORTED = [getattr(plugin, name) for name in plugin.__all__]
CONTRACTS = [each for each in EXPORTED if inspect.isclass(each) and inspect.isabstract(each)]


def parts(annotation):
    yield annotation
    for each in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from parts(each)


def test_importing_it_loads_neither_django_nor_numba():
    script = "import sys, podium.plugin; print(sorted({'django', 'numba', 'numpy'} & {*sys.modules}))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_generated_reference_is_up_to_date_and_describes_every_name():
    pages = generate_reference.pages()
    assert [path.name for path, text in pages.items() if path.read_text() != text] == [], (
        "Run ./run reference."
    )
    described = re.findall(r"^\| \[`(\w+)`\]\S+ \| \w", "".join(pages.values()), re.M)
    assert set(plugin.__all__) - set(described) == set()


def test_all_that_an_author_must_take_or_give_is_exported():
    methods = [getattr(contract, name) for contract in CONTRACTS for name in contract.__abstractmethods__]
    assert len(methods) > 20
    named = {
        part
        for method in methods
        for hint in typing.get_type_hints(method).values()
        for part in parts(hint)
        if inspect.isclass(part)
    }
    assert {
        each.__name__ for each in named if each.__module__.startswith(OURS) and each not in EXPORTED
    } == set()


@pytest.mark.parametrize("name", BLOCKS)
@pytest.mark.slow
def test_the_code_of_the_reference_passes_the_checks(name, tmp_path, monkeypatch, sandbox):
    module = f"reference_{name.lower()}"
    (tmp_path / f"{module}.py").write_text(BLOCKS[name])
    (tmp_path / "one.py").write_text("def pick(last): return 1")
    for folder, content in (("agent", shouting().content), ("cases", collection(**WORDS))):
        write_tree(tmp_path / folder, Archive(content, Bounds(99, 10**6), top_names=None).items())
    monkeypatch.syspath_prepend(tmp_path)
    defined = [
        each
        for each in vars(importlib.import_module(module)).values()
        if getattr(each, "__module__", "") == module
    ]
    [written] = [each for each in defined if issubclass(each, plugin.Plugin)]
    challenge = None
    if issubclass(written, plugin.SubmissionKind):

        class Counting(plugin.Challenge):
            entry, metrics, examples = written(), (plugin.Metric("words"),), (tmp_path / "one.py",)

            def play(self, game):
                return plugin.Outcome(words=len((yield plugin.Ask("words", expect=list[str]))))

        challenge = Counting()
    for check in plugin.conformance_checks(written, challenge=challenge):
        check.run()


def test_the_reference_has_code_for_each_sort_of_plugin():
    assert list(BLOCKS) == ["LowestUnique", "Dial", "Shout", "WordList", "Latest", "SeedBySeed"]


def test_the_readme_shows_the_smallest_challenge_whole():
    source = (ROOT / "examples/guess/podium_guess/__init__.py").read_text()
    assert f"```python\n{source}```" in (ROOT / "README.md").read_text()
    assert len(source.splitlines()) < 40


def test_examples_and_scaffolds_import_nothing_else_of_ours():
    imported = defaultdict(set)
    for path in (*ROOT.glob("examples/**/*.py"), *ROOT.glob("podium/scaffolds/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = {getattr(node, "module", None) or alias.name for alias in node.names}
                imported["highlights" in path.parts] |= {
                    name for name in names if name.partition(".")[0] in OURS
                }
    assert imported[False] == {"podium.plugin"}
    assert imported[True] <= set(generate_reference.public_modules())


def test_the_core_names_no_example():
    files = [
        path
        for top in (*OURS, "templates")
        for end in ("py", "html", "toml")
        for path in ROOT.glob(f"{top}/**/*.{end}")
    ]
    assert len(files) > 300
    assert [
        path
        for path in files
        if re.search(r"(?i)papersseum|podium_prediction|podium_guess", path.read_text())
    ] == []
