"""The shell scripts that make, try and apply a diff. They run in sandboxes, and never in the worker."""

import re
from typing import NamedTuple

# No git setting from the host, the case or the agent may change the content of a file.
# The repository is made by hand, since `git init` would take longer than all that follows.
_REPOSITORY = """
export GIT_DIR="$TMPDIR/.git-$$" GIT_WORK_TREE=. GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
mkdir -p "$GIT_DIR/info" "$GIT_DIR/objects" "$GIT_DIR/refs"
echo 'ref: refs/heads/main' >"$GIT_DIR/HEAD"
echo '* -text -ident -filter -working-tree-encoding !diff' >"$GIT_DIR/info/attributes"
printf '%s\\n' __pycache__/ '*.o' /dist/ >"$GIT_DIR/info/exclude"
"""

DERIVE = f"""{_REPOSITORY}
cd "$ORIGINAL/repo/input"
git add --all --force
before=$(git write-tree)
cd "$SANDBOX_ROOT/workspace/work/repo/input"
git add --all
git diff-index --cached --patch --binary --no-renames "$before"
rm -rf "$GIT_DIR"
"""
"""Prints the diff from the case as given to the agent's worktree, without what a build leaves behind."""

TRY = f"""{_REPOSITORY}
git add --all --force
before=$(git write-tree)
git apply --cached --whitespace=nowarn "$1"
git diff-index --cached --raw --numstat --no-renames -z "$before"
printf end
"""
"""Prints what the diff on its input would change. The list comes from git, so a diff cannot fake it."""

APPLY = f"""({_REPOSITORY}
git apply --whitespace=nowarn "$1"
)
shift
exec "$@" </dev/null
"""
"""Applies the diff on its input, and then runs the command in its other arguments."""


class Change(NamedTuple):
    path: str
    mode: str  # the new mode; all zeros if the file is deleted
    is_binary: bool


def strip_option(diff: bytes) -> str:
    """Return "-p0" if the diff's paths begin with the case's folders, or "-p1" for git's a/ and b/."""
    is_bare = re.search(rb'^(---|\+\+\+) "?(source|spec|patches)/', diff, re.MULTILINE)
    has_prefix = re.search(rb'^(diff --git|---|\+\+\+) "?[ab]/', diff, re.MULTILINE)
    return "-p0" if is_bare and not has_prefix else "-p1"


def changes(printed: bytes) -> list[Change] | None:
    """Parse the output of TRY. Return None if the output was truncated."""
    *fields, last = printed.decode(errors="replace").split("\0")
    if last != "end" or len(fields) % 3:
        return None
    raw, counts = fields[: len(fields) // 3 * 2], fields[len(fields) // 3 * 2 :]
    return [
        Change(path, modes.split()[1], count.startswith("-"))
        for modes, path, count in zip(raw[::2], raw[1::2], counts, strict=True)
    ]
