"""Walks a syntax tree, and works out which scope each name belongs to."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope:  # not a dataclass, whose import would be a quarter of a screening's time
    """A scope in which names are looked up. It distinguishes a variable called `open` from the built-in."""

    def __init__(self, node: ast.AST, parent: "Scope | None" = None) -> None:
        self.node, self.parent = node, parent
        self.bound: dict[str, ast.AST] = {}  # each name's first binding
        self.rebound: set[str] = set()
        self.declared_global: set[str] = set()

    @property
    def module(self) -> "Scope":
        scope = self
        while scope.parent:
            scope = scope.parent
        return scope

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS + COMPREHENSIONS)

    def owner(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope:
            if name in scope.declared_global and scope.parent:
                scope = scope.module
            elif name in scope.bound and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                return scope
            else:
                scope = scope.parent
        return None


def walk(tree: ast.Module) -> Iterator[tuple[ast.AST, Scope]]:
    """Yield each node with its scope, children first, roughly in execution order. Uses no recursion."""
    pending: list[tuple[ast.AST, Scope, bool]] = [(tree, Scope(tree), False)]
    while pending:
        node, scope, children_done = pending.pop()
        if children_done:
            _bind(node, scope)
            yield node, scope
        else:
            pending.append((node, scope, True))
            pending += ((child, inner, False) for child, inner in reversed(list(_children(node, scope))))


def _children(node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
    inner = Scope(node, scope) if isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)) else scope
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        # Defaults, decorators and bases run outside; only the parameters and the body are inside.
        body = set(node.body) if isinstance(node.body, list) else {node.body}
        if not isinstance(node, ast.ClassDef):
            arguments = ast.iter_child_nodes(node.args)
            inner.bound = {each.arg: each for each in arguments if isinstance(each, ast.arg)}
        yield from ((child, inner if child in body else scope) for child in children)
    elif isinstance(node, COMPREHENSIONS):
        first = node.generators[0]
        yield first.iter, scope
        yield from ((child, inner) for child in (first.target, *first.ifs, *children) if child is not first)
    elif isinstance(node, ast.NamedExpr):
        yield node.value, scope
        while isinstance(scope.node, COMPREHENSIONS) and scope.parent:  # `:=` binds outside them
            scope = scope.parent
        yield node.target, scope
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        yield from ((child, scope) for child in sorted(children, key=lambda child: child is not node.value))
    else:
        yield from (
            (child, scope) for child in children if not isinstance(child, ast.expr_context | ast.operator)
        )


def name_bound(node: ast.AST) -> str | None:
    match node:
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            return node.id
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def _bind(node: ast.AST, scope: Scope) -> None:
    if isinstance(node, ast.Global):
        scope.declared_global.update(node.names)
    elif name := name_bound(node):
        scope = scope.module if name in scope.declared_global else scope
        if scope.bound.setdefault(name, node) is not node:
            scope.rebound.add(name)
