"""Finds the errors in a build log. It is a wheel of its own so that the example agent needs no index."""

import re

ERRORS = {
    "unknown_flag": r"unrecognized command-line option '(\S+)'",
    "missing_header": r"include '<(\S+)>'",
    "missing_symbol": r"undefined reference to `(\w+)'",
    "missing_name": r"(?:cannot import name|has no attribute) '(\w+)'",
    "stale_patch": r"Applying (\S+)\n(?:(?!Applying).*\n)*?.*patch does not apply",
    "unsigned_char": r"(comparison is always) (?:true|false) due to limited range",
}


def errors(log: str) -> list[tuple[str, str]]:
    """Each error's kind, and what it is about."""
    plain = re.sub("[\u2018\u2019]", "'", log)
    return [
        (kind, each) for kind, pattern in ERRORS.items() for each in dict.fromkeys(re.findall(pattern, plain))
    ]
