"""Prepares LaTeX for rendering: drops what TeX would not print, and fills in included files and macros."""

import re
from collections.abc import Callable

MAX_ROUNDS, MAX_CHARACTERS = 10, 2_000_000
GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"  # with up to two more levels of braces
# One pattern, so that whichever starts first wins: a % in code is no comment, and code in a comment is none.
UNPARSED = re.compile(
    r"\\begin\{(verbatim|lstlisting)\}(?:\[[^\]\n]*\])?\n?(?P<code>.*?)(?:\\end\{\1\}|\Z)"
    r"|(?P<hidden>%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z))"
    r"|\\iffalse\b.*?(?:\\else\b(?P<otherwise>.*?))?(?P<skipped>\\fi\b|\Z)"
    r"|\\(?:input|include)\{(?P<file>[^}\n]*)\}"
    r"|\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]*?(?P=mark)|\\(?:url|href)\{[^}\n]*\}|\\[\\%]",
    re.DOTALL,
)
DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand\*?|def)\s*\{{?\\([a-zA-Z]+)\}}?\s*(?:\[(\d)\]|(?:#(\d))*)\s*{GROUP}"
)


class TooLong(ValueError):
    """The macros or the included files repeat without end."""


def expanded(source: str, read: Callable[[str], str], set_aside: Callable[[re.Match[str]], str]) -> str:
    """`read` returns an included file, and `set_aside` replaces a block of code. Raises TooLong."""
    room = MAX_CHARACTERS

    def counted(text: str) -> str:
        nonlocal room
        if (room := room - len(text) - 100) < 0:
            raise TooLong
        return text

    def printed(found: re.Match[str]) -> str:
        if found["code"] is not None:
            return set_aside(found)
        if found["file"] is not None:
            return UNPARSED.sub(printed, counted(read(found["file"].strip())))
        if found["skipped"] is not None:
            return UNPARSED.sub(printed, found["otherwise"] or "")
        return "" if found["hidden"] else found[0]

    source = UNPARSED.sub(printed, source)
    macros = {name: (int(new or old or 0), body) for name, new, old, body in DEFINITION.findall(source)}
    source = DEFINITION.sub("", source)
    for _ in range(MAX_ROUNDS):
        for name, (count, body) in macros.items():

            def filled(use: re.Match[str], body: str = body) -> str:
                arguments = dict(enumerate(use.groups(), 1))
                return counted(
                    "{" + re.sub(r"#(\d)", lambda each: arguments.get(int(each[1]), ""), body) + "}"
                )

            source = re.sub(rf"\\{name}(?![a-zA-Z])" + rf"\s*{GROUP}" * count, filled, source)
    return source
