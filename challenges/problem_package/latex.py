"""Turns the LaTeX of a statement into HTML. An unknown command is dropped, and its text is kept."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from pylatexenc import latexwalker as nodes
from pylatexenc import macrospec
from pylatexenc.latex2text import LatexNodes2Text

from challenges.problem_package.latex_macros import expanded

# Marks in the HTML, until its parts are joined.
PARAGRAPH, ITEM, CELL, ROW, SPAN = "\x01", "\x02", "\x03", "\x04", "\x05"
TAGS = {
    "textbf": "strong",
    "emph": "em",
    "textit": "em",
    "texttt": "code",
    "t": "code",
    "underline": "u",
    "sout": "s",
}
TAGS |= {"textsuperscript": "sup", "textsubscript": "sub"}
SWITCHES = {
    "bf": "strong",
    "bfseries": "strong",
    "it": "em",
    "em": "em",
    "itshape": "em",
    "tt": "code",
    "ttfamily": "code",
}
HEADINGS = {"section": "h2", "subsection": "h3", "subsubsection": "h4", "paragraph": "h4"}
ARGUMENTS = {
    **dict.fromkeys([*TAGS, "problemname", "constant", "url", "cline", "caption", "footnote", "textsc"], "{"),
    **dict.fromkeys(HEADINGS, "*[{"),
    **dict.fromkeys(("illustration", "multicolumn", "multirow"), "{{{"),
    **dict.fromkeys(("href", "epigraph", "setlength"), "{{"),
    **dict.fromkeys(("vspace", "hspace"), "*{"),
}
DROPPED = ("problemname", "cline", "vspace", "hspace", "setlength", "label", "newcommand", "renewcommand")
MATH_ENVIRONMENTS = (
    "equation",
    "equation*",
    "align",
    "align*",
    "displaymath",
    "gather",
    "gather*",
    "eqnarray*",
)


def mathml(formula: str, is_block: bool = False) -> str:
    def split(text: re.Match[str]) -> str:  # the converter knows no formula inside \text
        return re.sub(r"(?<!\\)\$(.*?)\$", r"}\1\\text{", text[0])

    formula = re.sub(r"\\text\{(?:[^{}]|\{[^{}]*\})*\}", split, formula)
    try:
        return str(convert(formula, display="block" if is_block else "inline"))
    except Exception:  # the converter has no base class for its errors
        return f"<code>{escape(formula)}</code>"


class Latex:
    def __init__(
        self,
        source: str,
        constants: Mapping[str, object],
        image: Callable[[str, str], str],
        read: Callable[[str], str],
    ) -> None:
        """`image` turns a file's name and a caption into HTML. `read` returns a file for `\\input`."""
        self._image, self._blocks, self.title = image, list[str](), ""
        source = re.sub("[\x01-\x05]", "", source)
        source = expanded(source, read, self._set_aside)
        source = re.sub(r"\\constant\{(\w+)\}", lambda found: str(constants.get(found[1], found[1])), source)
        self._labels = _label_numbers(source)
        tree = nodes.LatexWalker(source, _context(), tolerant_parsing=True).get_latex_nodes()[0]
        self.html = _paragraphs(self._all(tree))

    def _set_aside(self, found: re.Match[str]) -> str:
        self._blocks.append(found["code"])
        return f"\\codeblock{{{len(self._blocks) - 1}}}"

    def _all(self, listed: Sequence[Any]) -> str:
        parts = []
        for index, node in enumerate(listed := [each for each in listed if each]):
            if tag := SWITCHES.get(getattr(node, "macroname", "")):
                parts.append(f"<{tag}>{self._all(listed[index + 1 :])}</{tag}>")
                break
            parts.append(self._node(node))
        return "".join(parts)

    def _node(self, node: Any) -> str:
        if isinstance(node, nodes.LatexCharsNode):
            text = escape(node.chars).replace("&lt;&lt;", "«").replace("&gt;&gt;", "»").replace("`", "\u2018")
            return re.sub(r"\n\s*\n", PARAGRAPH, text)
        if isinstance(node, nodes.LatexGroupNode):
            return self._all(node.nodelist)
        if isinstance(node, nodes.LatexMathNode):
            start, end = map(len, node.delimiters)
            return mathml(node.latex_verbatim()[start:-end], node.displaytype == "display")
        if isinstance(node, nodes.LatexEnvironmentNode):
            return self._environment(node)
        if isinstance(node, nodes.LatexMacroNode):
            return self._macro(node)
        return CELL if getattr(node, "specials_chars", "") == "&" else escape(_plain([node]))

    def _macro(self, node: Any) -> str:
        name, given = node.macroname, getattr(node.nodeargd, "argnlist", None) or []
        last = self._all(given[-1:])
        if name == "problemname":
            self.title = _plain(given)
        if name in DROPPED:
            return ""
        if name in TAGS:
            return f"<{TAGS[name]}>{last}</{TAGS[name]}>"
        if name in HEADINGS:
            return _block(f"<{HEADINGS[name]}>{last}</{HEADINGS[name]}>")
        match name:
            case "codeblock" if last.isdecimal() and int(last) < len(self._blocks):
                return _block(f"<pre>{escape(self._blocks[int(last)])}</pre>")
            case "verb":
                return f"<code>{escape(getattr(node.nodeargd, 'verbatim_text', ''))}</code>"
            case "item":
                return ITEM + (f"<strong>{last}</strong> " if last else "")
            case "\\" | "newline":
                return ROW
            case "par":
                return PARAGRAPH
            case "includegraphics" if given:
                return self._image(_raw(given[-1]), "")
            case "illustration" if len(given) == 3:
                return _block(self._image(_raw(given[1]), last))
            case "url" | "href" if given:
                address = escape(_raw(given[0]))
                return f'<a href="{address}">{address if name == "url" else last}</a>'
            case "epigraph" if given:
                return _block(f"<blockquote>{self._all(given[:1])}<br>{last}</blockquote>")
            case "footnote":
                return f" ({last})"
            case "ref" | "autoref" | "eqref" if given:
                return self._labels.get(_raw(given[-1]), "")
            case "caption":
                return _block(f"<em>{last}</em>")
            case "multicolumn" if given and _raw(given[0]).isdecimal():
                return f"{SPAN}{_raw(given[0])}{SPAN}{last}"
            case "multicolumn" | "multirow" | "textsc":
                return last
        return escape(_plain([node]))

    def _environment(self, node: Any) -> str:
        name = node.environmentname
        if name in MATH_ENVIRONMENTS:
            inner = "".join(each.latex_verbatim() for each in node.nodelist)
            return _block(
                mathml(
                    f"\\begin{{align*}}{inner}\\end{{align*}}" if "\\\\" in inner else inner, is_block=True
                )
            )
        inner = self._all(node.nodelist)
        if name in ("itemize", "enumerate", "description"):
            tag, items = "ol" if name == "enumerate" else "ul", inner.split(ITEM)[1:]
            return _block(f"<{tag}>{''.join(f'<li>{_paragraphs(each)}</li>' for each in items)}</{tag}>")
        if name.startswith("tabular"):
            rows = (row.replace(PARAGRAPH, "") for row in inner.split(ROW))
            cells = ("".join(map(_cell, row.split(CELL))) for row in rows if row.strip())
            return _block(f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>")
        if name in ("quote", "quotation"):
            return _block(f"<blockquote>{_paragraphs(inner)}</blockquote>")
        heading = _block(f"<h2>{name}</h2>") if name in ("Input", "Output", "Interaction") else ""
        return heading + _block(inner)


@cache
def _context() -> Any:
    context = nodes.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, spec) for name, spec in {**ARGUMENTS, "codeblock": "{"}.items()]
    environments = [macrospec.EnvironmentSpec(*each) for each in (("wrapfigure", "[{{"), ("minipage", "[{"))]
    context.add_context_category("statements", macros=macros, environments=environments, prepend=True)
    return context


def _plain(listed: Sequence[Any]) -> str:
    try:
        return str(LatexNodes2Text().nodelist_to_text([each for each in listed if each]))
    except (AttributeError, IndexError, KeyError, TypeError):  # a command that lacks its arguments
        return ""


def _raw(group: Any) -> str:
    return str(group.latex_verbatim()).strip("{} ") if group else ""


def _cell(html: str) -> str:
    before, span, after = html.split(SPAN) if html.count(SPAN) == 2 else (html, "", "")
    return f'<td colspan="{span}">{before}{after}</td>' if span else f"<td>{html}</td>"


def _label_numbers(source: str) -> dict[str, str]:
    """Return the number of each labelled figure, table and equation."""
    numbers, counts = {}, Counter[str]()
    for kind, label in re.findall(r"\\begin\{(figure|table|equation)\*?\}|\\label\{([^}]*)\}", source):
        if kind:
            counts[kind] += 1
            numbers[""] = str(counts[kind])
        else:
            numbers[label] = numbers.get("", "")
    return numbers


def _block(html: str) -> str:
    return f"{PARAGRAPH}{html}{PARAGRAPH}"


def _paragraphs(html: str) -> str:
    parts = (
        each.strip()
        for each in html.replace(ROW, "<br>").replace(CELL, " ").replace(ITEM, " ").split(PARAGRAPH)
    )
    is_block = re.compile(r"<(h\d|ul|ol|pre|table|blockquote|figure)\b").match
    return "\n".join(each if is_block(each) else f"<p>{each}</p>" for each in parts if each)
