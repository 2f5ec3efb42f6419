"""The kind of entry: a file of numbers, which needs no sandbox."""

from pydantic import Field

from podium.plugin import (
    DataPlayer,
    Entry,
    EntryRejected,
    Limits,
    Player,
    Sandbox,
    SheetError,
    SubmissionKind,
)
from podium_prediction.column import Cell, read_column


class PredictionFile(SubmissionKind):
    """A CSV file with the columns id and prediction."""

    max_mb: float = Field(default=5, gt=0, le=50, description="The largest file, in MiB.")

    def max_entry_bytes(self) -> int:
        return int(self.max_mb * 1024 * 1024)

    def check(self, entry: Entry) -> None:
        self._cells(entry)

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        return DataPlayer(lambda ask: self._cells(entry))

    def _cells(self, entry: Entry) -> list[Cell]:
        if len(entry.content) > self.max_mb * 1024 * 1024:
            raise EntryRejected(f"The file is too large: the limit is {self.max_mb:g} MiB.")
        try:
            return list(read_column(entry.content, "prediction").values())
        except SheetError as error:
            raise EntryRejected(str(error)) from None
