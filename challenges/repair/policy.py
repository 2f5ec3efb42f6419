"""The patch policy, which limits what a patch may change."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from pydantic import BaseModel, ConfigDict, Field

from challenges.repair.git import Change

ORDINARY_MODES = ("100644", "100755", "000000")


class Policy(BaseModel):
    """In a pattern, * also matches slashes. Links and submodules are never allowed."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    allowed: list[str] = Field(default=["source/*", "spec/*", "patches/*"], description="Changeable paths.")
    protected: list[str] = Field(default=["source/tests/*"], description="Exceptions to `allowed`.")
    max_files: int = Field(default=50, gt=0)
    max_bytes: int = Field(default=1024 * 1024, gt=0, le=8 * 1024 * 1024, description="The largest diff.")
    binary: bool = Field(default=False, description="Whether binary files may be added or changed.")

    def may_change(self, path: str) -> bool:
        is_protected = any(fnmatchcase(path.casefold(), each.casefold()) for each in self.protected)
        return not is_protected and any(fnmatchcase(path, each) for each in self.allowed)

    def objection(self, changes: Sequence[Change]) -> tuple[str, str] | None:
        """Return the first broken rule and the path that breaks it, or None."""
        if len(changes) > self.max_files:
            return f"The patch changes more than {self.max_files} files.", ""
        for change in changes:
            if not self.may_change(change.path):
                return "The patch changes a file that the policy does not let it change.", change.path
            if change.mode not in ORDINARY_MODES:
                return "The patch makes a link or a submodule.", change.path
            if change.is_binary and not self.binary and change.mode != "000000":
                return "The patch adds or changes a binary file.", change.path
        return None
