import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from challenges.kinds.python_file.kind import PythonFile
from challenges.warehouse.challenge import Warehouse
from sandboxing.screening import rules, static
from tests.support.entries import POLICIES

ALLOWED = ["warehouse_api", *Warehouse.entry.libraries, *Warehouse.entry.imports]

ORDINARY = [
    "class A:\n  __slots__ = ('x',)\n  def __init__(self):\n    super().__init__()\n    self.__class__",
    "if __name__ == '__main__':\n  print(type(1).__name__, __doc__)",
    "count = 0\ndef f():\n  global count\n  count += 1",
    "class Door:\n  def open(self): return self\nDoor().open()",
    "def search():\n  open = [1]\n  while open:\n    open.pop()",
    "def search(open, eval):\n  return eval(open)",
    "open = set()\ndef f():\n  return len(open)\nopen.add(1)",
    "def reset():\n  global open\n  open = []\ndef f():\n  return open[0]",
    "def open(x): return x\nopen(1)",
    "cells = [open for open in range(3) if open]",
    "class Node:\n  open: bool = False\n  shut = not open",
    "def f():\n  open = []\n  return lambda: open",
    "# import os; eval(open('x'))\ntext = 'exec __globals__ import sys'\nd = {}\nd['__globals__'] = 1",
    "from __future__ import annotations\nimport numpy as np, collections.abc\nnp.linalg.norm(np.zeros(2))",
    "from scipy.optimize import linear_sum_assignment\nfrom scipy.sparse import csgraph",
    "import numba\nfrom numba import njit, types\nf = njit(cache=True)(abs)\nf.compile\nnumba.types.int64",
    "from warehouse_api import Action\ndef f(name, o):\n  return getattr(Action, name), getattr(o, name, 0)",
    "class A:\n  def f(self):\n    self.os = self.load = 1\n    return self.__dict__, vars(self)",
    "def f(robot):\n  robot.load += 1\n  robot.save()\n  return robot.read_plan",
    "from math import *\nfrom numpy import *\ndef f(load):\n  return sqrt(load)",
    "from warehouse_api import Action\ndef f(w):\n  a = Action.WAIT\n  a = w.plan()\n  return a.open",
    "import numpy as np\ndef f(w):\n  best = np.inf\n  best = w.pick()\n  return best.load",
    "from warehouse_api import *\nload = lambda: 1\nwrite_path = abs\nwrite_path(load())",
    "class Search:\n  os: int\n  def f(self, other):\n    self.f_back = 1\n    return other.f_back, other.os",
    "a, eval = 1, lambda s: 1\neval(1)",
    "for n in range(2):\n  if n: print(open)\n  open = n",
    "eval = lambda p: p\neval(1)",
    "import math, operator\ndef f(name):\n  return getattr(operator, name), getattr(math, name)",
    "def f(xs):\n  return any((open := x) for x in xs) and open",
    "globals()['TABLE'] = 1\nif 'TABLE' in globals(): pass",
    f"TABLE = {list(range(36_000))}".replace(" ", ""),
]

REFUSED = [
    ("import os", 1, "importing os"),
    ("x = 1\nimport numpy, subprocess as s", 2, "importing subprocess"),
    ("from . import x", 1, "importing ."),
    ("def f():\n  from os.path import join", 2, "importing os.path"),
    ("import warehouse.local_runner", 1, "importing warehouse.local_runner"),
    ("eval('1')", 1, "eval"),
    ("\n\nrun = exec", 3, "exec"),
    ("compile('', '', 'exec')", 1, "compile"),
    ("\N{FULLWIDTH LATIN SMALL LETTER E}val('1')", 1, "eval"),
    ("open('x')", 1, "open"),
    ("def f():\n  open = 1\ndef g():\n  return open('x')", 4, "open"),
    ("open = open", 1, "open"),
    ("if False:\n  open = 1\nopen('x')", 3, "open"),
    ("def f(open=open): pass", 1, "open"),
    ("[open for open in [open]]", 1, "open"),
    ("class A:\n  open = 1\n  def f(self):\n    return open", 4, "open"),
    ("def f():\n  open = 1\n  def g():\n    global open\n    return open", 5, "open"),
    ("__import__('os')", 1, "__import__"),
    ("__builtins__", 1, "__builtins__"),
    ("(lambda: 0).__globals__", 1, "__globals__"),
    ("object.__subclasses__()", 1, "__subclasses__"),
    ("(x for x in ()).gi_frame", 1, "gi_frame"),
    ("def f(e):\n  return e.__traceback__.tb_frame", 2, "tb_frame"),
    ("getattr(print, '__glo' + 'bals__')", 1, "__globals__"),
    ("import operator\noperator.attrgetter('a.__globals__')", 2, "__globals__"),
    ("globals()['__builtins__']", 1, "__builtins__"),
    ("match print:\n  case object(__self__=b): pass", 2, "__self__"),
    ("import random\nrandom._os", 2, "_os"),
    ("import typing\ntyping.sys.modules", 2, "sys"),
    ("from dataclasses import sys as s", 1, "sys"),
    ("import enum\n[enum][0].bltns", 2, "bltns"),
    ("import dataclasses as d\nm = d\nm.inspect", 3, "inspect"),
    ("import typing\ngetattr(typing, 'sy' + chr(115))", 2, "getattr() on a module"),
    ("import typing\nvars(typing)", 2, "vars() on a module"),
    ("import numpy as np\nnp.load('x')", 2, "load"),
    ("def f():\n  return np.loadtxt('x')\nimport numpy as np", 2, "loadtxt"),
    ("from numpy import *\nsave('x', 1)", 2, "save"),
    ("def f(a):\n  a.tofile('x')", 2, "tofile"),
    ("import scipy.io", 1, "io"),
    ("import numpy.ctypeslib", 1, "ctypeslib"),
    ("import networkx as nx\nnx.write_gml", 2, "write_gml"),
    ("def f(:\n  pass", 1, "syntax error"),
]


@pytest.mark.parametrize("source", ORDINARY, ids=lambda source: source[:40])
def test_ordinary_code_passes(source):
    assert rules.check(source, ALLOWED) == []


@pytest.mark.parametrize(
    "file", [*sorted(POLICIES.glob("*.py")), *Warehouse.examples], ids=lambda file: file.name
)
def test_real_entries_pass(file):
    assert rules.check(file.read_text(), ALLOWED) == []


@pytest.mark.parametrize(("source", "line", "cause"), REFUSED)
def test_refusals_name_the_line_and_the_cause(source, line, cause):
    [finding] = rules.check(source, ALLOWED)
    assert finding.startswith(f"Line {line}: {cause}")


def test_runs_in_the_sandbox_and_reports_every_finding(sandbox):
    source = textwrap.dedent("""\
        import os
        eval("ñ")
    """)
    assert [finding[:14] for finding in static.screen(source, ALLOWED, sandbox)] == [
        "Line 1: import",
        "Line 2: eval i",
    ]
    assert static.screen("x = 1", ALLOWED, sandbox) == []


HUGE = {
    "parentheses": "(" * 100_000 + ")" * 100_000,
    "unclosed brackets": "x = " + "[{(" * 80_000,
    "unary": "-" * 250_000 + "1",
    "sum": "x = " + "1+" * 120_000 + "1",
    "attributes": "import math\nmath" + ".a" * 120_000,
    "calls": "f" + "()" * 120_000,
    "lambdas": "lambda:" * 35_000 + "1",
    "conditions": "1 if 1 else " * 20_000 + "1",
    "elif": "if x: pass\n" + "elif x: pass\n" * 19_000,
    "indentation": "".join(" " * depth + "if x:\n" for depth in range(600)),
    "f-strings": "f'" + "{x:" * 60_000 + "}" * 60_000 + "'",
    "backtracking": "x = " + "[(" * 45 + "1 1" + ")]" * 45,
    "digits": "x = " + "9" * 250_000,
    "findings": "eval\n" * 50_000,
    "deep scopes": "lambda:" * 400 + "[" + "open," * 45_000 + "]",
    "joined text": "getattr(x," + "'a'+" * 900 + "'b')",
}


@pytest.mark.parametrize("name", HUGE)
@pytest.mark.slow
def test_a_huge_or_deeply_nested_source_gets_a_short_answer(sandbox, name):
    findings = static.screen(HUGE[name], ALLOWED, sandbox)
    assert len("".join(findings)) < 5000
    assert bool(findings) is (name != "joined text")


def test_a_source_that_takes_too_long_is_refused_with_the_limit(sandbox, monkeypatch):
    monkeypatch.setattr(static, "LIMITS", replace(static.LIMITS, cpu_seconds=0.2))
    [finding] = static.screen(HUGE["deep scopes"], ALLOWED, sandbox)
    assert finding == "The file is too complex to check within the CPU time limit of 0.2 s."


NAMES = st.sampled_from(
    ["x", "self", "open", "eval", "np", "getattr", "vars", "globals", "A", "__builtins__"]
)
EXPRESSIONS = st.recursive(
    NAMES | st.sampled_from(["1", "'sys'", "''", "..."]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("{0}({1})", "{0}({1}, {1})", "{0}(*{1})", "{0}()", "({0}).{2}", "{0}[{1}]", "({0} + {1})"),
                *("({2} := {0})", "(lambda {2}={0}: {1})", "[{0} for {2} in {1} if {0}]", "({0}).get({1})"),
                *("{{{0}: {1} for {2} in {0} for x in {1}}}", "(yield {0})"),
            ]
        ),
        inner,
        inner,
        NAMES,
    ),
    max_leaves=6,
)
STATEMENTS = st.recursive(
    st.builds(
        str.format,
        st.sampled_from(
            [
                *("{0}", "{1} = {0}", "{1}: {0} = {0}", "{1}: int", "{1} += {0}", "({0}).{1} = 1", "del {1}"),
                *("global {1}", "nonlocal {1}", "import numpy as {1}", "from numpy import {1}", "return {0}"),
                *("from math import *", "from .. import {1}", "{1}, *x = {0}"),
            ]
        ),
        EXPRESSIONS,
        NAMES,
    ),
    lambda inner: st.builds(
        lambda head, expression, name, body: (
            f"{head.format(expression, name)}\n" + textwrap.indent("\n".join(body), "  ")
        ),
        st.sampled_from(
            [
                *(
                    "if {0}:",
                    "for {1} in {0}:",
                    "with {0} as {1}:",
                    "def {1}({1}={0}, *x):",
                    "async def {1}():",
                ),
                *(
                    "@{0}\nclass {1}({0}):",
                    "try: pass\nexcept {0} as {1}:",
                    "match {0}:\n case A({1}=[*{1}]):",
                ),
            ]
        ),
        EXPRESSIONS,
        NAMES,
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(st.lists(STATEMENTS, max_size=4))
@pytest.mark.slow
def test_no_generated_program_crashes_it_or_hides_an_import(statements):
    source = "\n".join(["import os", *statements])
    findings = rules.check(source, ALLOWED)
    assert findings[0].startswith("Line 1: importing os")


@given(st.text())
def test_no_text_crashes_it(text):
    assert all(finding.endswith(".") for finding in rules.check(text, ALLOWED))


def test_the_standard_library_does_not_crash_it():
    files = sorted(Path(textwrap.__file__).parent.glob("[a-d]*.py"))
    assert sum(bool(rules.check(file.read_text(encoding="utf-8"), ALLOWED)) for file in files) > 20


def test_a_plugins_entries_may_use_harmless_standard_modules_by_default(sandbox):
    source = """
        import abc, contextlib, datetime, decimal, fractions, json, re, string, struct, textwrap, time
        class Shape(abc.ABC): pass
        def f(): return json.loads(json.dumps(re.compile("a").findall(string.ascii_letters)))
    """
    assert static.screen(textwrap.dedent(source), PythonFile().imports, sandbox) == []


@pytest.mark.parametrize(
    "source",
    [
        "import json.tool",
        "import json\njson.codecs",
        "import re\nre.enum.sys",
        "import base64\nbase64.main()",
    ],
)
def test_those_modules_do_not_lead_to_files(source):
    [finding] = rules.check(source, PythonFile().imports)
    assert "reaches" in finding
