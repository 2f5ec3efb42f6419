"""Removes a sealed entry's source from its logs, where tracebacks and warnings quote it."""

from dataclasses import replace

from challenges.contracts.faults import CompileError
from challenges.runtime.driver import Report

WITHHELD = "[a line of the source]"
MIN_LINE_LENGTH = 4  # a shorter line gives nothing away, and could be the entry's own output
LONG_LINE = 80


def redact_source(report: Report, seat: int, source: str) -> Report:
    """Return the report with every line of the source removed from that seat's log and compile error."""
    if isinstance(report.fault, CompileError):  # compilers quote a line after its number
        quoted = {each for line in source.split("\n") if len(each := line.strip()) >= MIN_LINE_LENGTH}
        lines = report.fault.detail.split("\n")
        kept = (WITHHELD if any(each in line for each in quoted) else line for line in lines)
        return replace(report, fault=CompileError(report.fault.verdict, "\n".join(kept)))
    aftermaths = list(report.aftermaths)
    if aftermaths and aftermaths[seat].log:
        aftermaths[seat] = replace(aftermaths[seat], log=_redact(source, aftermaths[seat].log))
    return replace(report, aftermaths=aftermaths)


def _redact(source: str, log: str) -> str:
    source_lines = {line.strip() for line in source.split("\n")}
    lines = log.split("\n")

    def is_quoted(index: int) -> bool:
        # A traceback within an exception group has a margin of bars.
        stripped = lines[index].strip(), lines[index].strip("| ")
        bare = {each for each in stripped if len(each) >= MIN_LINE_LENGTH}
        # A log can be cut in mid-line at its end, or next to a notice in brackets.
        nearby = lines[max(0, index - 1) : index + 2]
        may_be_cut = index == len(lines) - 1 or any(line.startswith("[") for line in nearby)
        if may_be_cut or len(lines[index]) >= LONG_LINE:
            return any(each in source for each in bare)
        return not bare.isdisjoint(source_lines)

    return "\n".join(WITHHELD if is_quoted(index) else line for index, line in enumerate(lines))
