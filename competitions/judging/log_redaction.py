"""Keeps a sealed entry's source out of what its runs leave behind. Tracebacks and warnings quote it."""

from dataclasses import replace

from challenges.runtime.driver import Report

WITHHELD = "[a line of the source]"
MIN_LINE_LENGTH = 4  # what is shorter gives nothing away, and could as well be the entry's own output
LONG_LINE = 80


def sealed(report: Report, seat: int, source: str) -> Report:
    """The report without any line of the source in that seat's log."""
    aftermaths = list(report.aftermaths)
    if aftermaths and aftermaths[seat].log:
        aftermaths[seat] = replace(aftermaths[seat], log=_without(source, aftermaths[seat].log))
    return replace(report, aftermaths=aftermaths)


def _without(source: str, log: str) -> str:
    whole = {line.strip() for line in source.split("\n")}
    lines = log.split("\n")

    def is_quoted(index: int) -> bool:
        # A traceback within an exception group has a margin of bars.
        bare = {
            each for each in (lines[index].strip(), lines[index].strip("| ")) if len(each) >= MIN_LINE_LENGTH
        }
        # A log is cut in mid-line at its end, and beside a notice, which is in brackets.
        beside = lines[max(0, index - 1) : index + 2]
        may_be_cut = index == len(lines) - 1 or any(line.startswith("[") for line in beside)
        if may_be_cut or len(lines[index]) >= LONG_LINE:
            return any(each in source for each in bare)
        return not bare.isdisjoint(whole)

    return "\n".join(WITHHELD if is_quoted(index) else line for index, line in enumerate(lines))
