"""The static screen's rules. They run in a sandbox, and read the arguments of `check_all` as one line.

Its `form` is "file", "modules", or "data" if files may be opened.
"""

import ast
import os
import sys
import warnings
from collections.abc import Collection, Iterator

from sandboxing.screening.scopes import Scope, name_bound, walk
from sandboxing.screening.words import BUILTINS, FILES, ON_ANYTHING, on_module

MAX_FINDINGS = 20

LOOKUPS = ("getattr", "setattr", "delattr", "attrgetter", "methodcaller", "__getattribute__")
ONLY_ARITHMETIC = ("math", "operator", "itertools", "heapq", "bisect")
NAMESPACES = ("globals", "locals", "vars")


class Screen:
    def __init__(self, tree: ast.Module, allowed: Collection[str], form: str) -> None:
        self.allowed, self.form = allowed, form
        self.nodes = list(walk(tree))
        self.order = {node: index for index, (node, _) in enumerate(self.nodes)}
        self.called = {node.func for node, _ in self.nodes if isinstance(node, ast.Call)}
        self.star_import = any(isinstance(node, ast.alias) and node.name == "*" for node, _ in self.nodes)
        self.always_runs = {*tree.body, *(target for each in tree.body for target in _targets(each))}
        self.own_attributes = {name for node, scope in self.nodes for name in _own_attributes(node, scope)}
        # Maps each expression or binding that may be a module to its package.
        self.modules: dict[ast.AST, str] = {}
        for node, _ in self.nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    self._note_module(alias, alias.name, getattr(node, "module", None) or alias.name)
        for node, scope in self.nodes:
            self._follow_modules(node, scope)

    def _note_module(self, node: ast.AST, name: str, package: str | None) -> None:
        if package and not name[:1].isupper():  # that would be a class or a constant
            self.modules[node] = package.partition(".")[0]

    def _follow_modules(self, node: ast.AST, scope: Scope) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and (owner := scope.owner(node.id)):
            binding = owner.bound[node.id]
            if isinstance(binding, ast.alias) or node.id not in owner.rebound:
                self._note_module(node, "", self.modules.get(binding))
        elif isinstance(node, ast.Attribute):
            self._note_module(node, node.attr, self.modules.get(node.value))
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._note_module(target, "", self.modules.get(node.value))

    def findings(self) -> list[str]:
        found: set[tuple[int, str]] = set()
        for node, scope in self.nodes:
            found.update((getattr(node, "lineno", 1), cause) for cause in self.causes(node, scope))
        if self.form == "data":
            found = {(line, cause) for line, cause in found if not cause.endswith(FILES)}
        return [f"Line {line}: {cause}." for line, cause in sorted(found)[:MAX_FINDINGS]]

    def causes(self, node: ast.AST, scope: Scope) -> Iterator[str]:
        match node:
            case ast.Import():
                for alias in node.names:
                    yield from self.check_import(alias.name, [])
            case ast.ImportFrom():
                yield from self.check_import(
                    "." * node.level + (node.module or ""), [a.name for a in node.names]
                )
            case ast.Name(ctx=ast.Load()):
                yield from self.check_name(node, scope)
            case ast.Attribute():
                yield from self.check_attribute(node.value, node.attr)
            case ast.MatchClass():
                for name in node.kwd_attrs:
                    yield from self.check_attribute(node.cls, name)
            case ast.Call(func=ast.Attribute(value=namespace, attr="get" | "pop"), args=[key, *_]):
                yield from _check_lookup(namespace, key)
            case ast.Subscript():
                yield from _check_lookup(node.value, node.slice)
            case ast.Call(func=ast.Name(id=function) | ast.Attribute(attr=function), args=[_, *_]):
                yield from self.check_reflection(function, node.args)

    def check_import(self, module: str, names: list[str]) -> Iterator[str]:
        top, *parts = module.split(".")
        if top not in self.allowed and (top or self.form == "file"):  # a relative import has no top
            yield f"importing {module[:80]} is not allowed; you may import {', '.join(sorted(self.allowed))}"
        else:
            for name in (*parts, *names):
                yield from _refused(name, on_module(name))

    def check_name(self, node: ast.Name, scope: Scope) -> Iterator[str]:
        if node.id in BUILTINS and not self.is_own(node, scope):
            yield from _refused(node.id, BUILTINS[node.id])
        elif self.star_import and scope.owner(node.id) is None:
            yield from _refused(node.id, on_module(node.id))

    def is_own(self, node: ast.Name, scope: Scope) -> bool:
        """Return whether the file defines the name. Outside functions, an unbound name is the built-in."""
        owner = scope.owner(node.id)
        if owner is None or node.id.startswith("__"):
            return False
        if owner.is_function:
            return True
        binding = owner.bound[node.id]
        if node in self.called and binding not in self.always_runs and isinstance(binding, ast.Name):
            return False
        return scope is not owner or binding not in self.always_runs or self.order[binding] < self.order[node]

    def check_attribute(self, target: ast.expr, name: str) -> Iterator[str]:
        if target in self.modules:
            yield from _refused(name, on_module(name))
        elif name.startswith("__") or name not in self.own_attributes:
            yield from _refused(name, ON_ANYTHING.get(name))

    def check_reflection(self, function: str, arguments: list[ast.expr]) -> Iterator[str]:
        subject = arguments[0]
        if function in LOOKUPS:
            for argument in arguments[:2] if function.endswith("attr") else arguments:
                for name in (_literal_text(argument) or "").split("."):
                    yield from self.check_attribute(subject, name)
        computed = function == "getattr" and len(arguments) > 1 and _literal_text(arguments[1]) is None
        if (computed or function == "vars") and self.modules.get(subject, "math") not in ONLY_ARITHMETIC:
            yield f"{function}() on a module could reach anything in it"


def _targets(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return [statement.target]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    unpacked = (target.elts if isinstance(target, ast.Tuple) else [target] for target in targets)
    return [name for names in unpacked for name in names]


def _own_attributes(node: ast.AST, scope: Scope) -> Iterator[str]:
    """Yield the attribute that this node defines. The file's own objects may use any attribute name."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        yield node.attr
    elif isinstance(scope.node, ast.ClassDef) and (name := name_bound(node)):
        yield name


def _refused(name: str, reason: str | None) -> Iterator[str]:
    if reason:
        yield f"{name[:80]} is not allowed, because it {reason}"


def _check_lookup(namespace: ast.expr, key: ast.expr) -> Iterator[str]:
    """Check a lookup by name in `globals()`, `vars(x)` or `x.__dict__`."""
    match namespace:
        case ast.Call(func=ast.Name(id=name)) | ast.Attribute(attr=name) if name in (*NAMESPACES, "__dict__"):
            text = _literal_text(key) or ""
            yield from _refused(text, ON_ANYTHING.get(text))


def _literal_text(node: ast.expr) -> str | None:
    """Return the value of string literals, alone or joined with `+`, or None for anything else."""
    parts, pending = [], [node]
    while pending:
        match pending.pop():
            case ast.Constant(value=str(part)):
                parts.append(part)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                pending += (right, left)
            case _:
                return None
    return "".join(parts)


def check(source: str, allowed: Collection[str], form: str = "file") -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError as error:
        return [f"Line {error.lineno or 1}: syntax error: {error.msg}."]
    except (RecursionError, MemoryError):
        return ["The code is nested too deeply for Python to parse."]
    except ValueError as error:
        return [f"The file is not Python source: {error}."]
    return Screen(tree, allowed, form).findings()


def check_all(sources: dict[str, str], form: str, allowed: list[str]) -> list[str]:
    allowed += ["pathlib"] * (form == "data")
    if os.path.isdir(runtime := f"{os.environ['SANDBOX_ROOT']}/runtime"):  # noqa: PTH112
        installed = (name.removesuffix(".py") for name in os.listdir(runtime))  # noqa: PTH208
        allowed += (name for name in installed if name.isidentifier() and not name.startswith("_"))
    found = ((name, finding) for name, source in sources.items() for finding in check(source, allowed, form))
    return [finding if form == "file" else f"In {name}: {finding}" for name, finding in found][:MAX_FINDINGS]


if __name__ == "__main__":
    sys.stdin.buffer.peek()  # type: ignore[union-attr]  # it may have been started early
    print("started", flush=True)
    print(ascii(check_all(*ast.literal_eval(sys.stdin.readline()))), flush=True)  # json is slow to import
    os._exit(0)  # Python's own shutdown would take longer than the check
