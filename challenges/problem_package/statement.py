"""Makes the dataset with all that teams may see of a package: its statement, samples and attachments.

The web server reads only this dataset, so no page can show a secret file by accident.
"""

import re
from html import escape
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self
from urllib.parse import quote, unquote

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from challenges.files.documents import decode_text
from challenges.problem_package.files import PackageError, PackageFiles
from challenges.problem_package.groups import SAMPLE
from challenges.problem_package.latex import Latex, mathml
from challenges.problem_package.latex_macros import TooLong
from challenges.problem_package.metadata import NAME
from challenges.problem_package.package import Package
from challenges.problem_package.results import Stored

INDEX = "statement.json"
FOLDERS = ("statement", "problem_statement")
TEXT = re.compile(r"(?:(?:problem_)?statement/)?problem(?:\.([\w-]+))?\.(md|tex|pdf)")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
MAX_SAMPLE_BYTES = 20_000
SHOWN_INPUT, SHOWN_OUTPUT = ("in.statement", "in"), ("ans.statement", "out", "ans")
KIT_FILES = {
    "in": ("in.download", "in"),
    "ans": ("ans.download", "out", "ans"),
    "interaction": ("interaction",),
}


class Sample(Stored):
    input: str = ""
    output: str = ""
    interaction: str = ""


class Statement(Stored):
    version: Literal[1]
    title: str
    html: str  # not safe until it is sanitized; its addresses are relative to the dataset
    pdf: str
    samples: list[Sample]
    attachments: list[str]
    credit: str
    is_interactive: bool
    groups: list[str]  # for organizers only

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / INDEX).read_bytes())


def files_of(package: Package) -> dict[str, Path | bytes]:
    """Return the dataset's files. Raises PackageError."""
    files, metadata = package.files, package.metadata
    attachments = [f"attachments/{name}" for name in files.under("attachments")]
    public: dict[str, Path | bytes] = {name: files.paths[name] for name in attachments}
    found = [match for name in files.paths if (match := TEXT.fullmatch(name))]
    texts = [
        each[0]
        for each in sorted(
            found, key=lambda each: (each[1] not in (None, "en"), each[1] or "", each[2] == "tex")
        )
    ]
    if pdf := next((name for name in texts if name.endswith(".pdf")), ""):
        public["problem.pdf"] = files.paths[pdf]
    text = next((name for name in texts if not name.endswith(".pdf")), "")
    html, title = _Renderer(files, text, public).render() if text else ("", "")
    statement = Statement(
        version=1,
        title=(metadata.title or title)[:200],
        html=html,
        pdf="problem.pdf" * bool(pdf),
        samples=_samples(package, public),
        attachments=attachments,
        credit=metadata.credit,
        is_interactive=metadata.is_interactive,
        groups=[group.name for group in package.root.groups()],
    )
    return public | _local_package(package) | {INDEX: statement.model_dump_json().encode()}


class _Renderer:
    """Renders one statement, and adds the images that it shows to `public`."""

    def __init__(self, files: PackageFiles, name: str, public: dict[str, Path | bytes]) -> None:
        self._files, self._name, self._public = files, name, public

    def render(self) -> tuple[str, str]:
        """Return the HTML and the title."""
        source = self._files.text(self._name)
        if self._name.endswith(".md"):
            return self._markdown(self._files.filled(source.encode()).decode()), ""
        try:
            latex = Latex(source, self._files.constants, self._figure, self._included)
        except (RecursionError, TooLong):
            raise PackageError(f"{self._name} is nested too deeply, or repeats itself without end.") from None
        plain = re.search(r"^%%\s*plainproblemname:(.*)", source, re.MULTILINE)
        return latex.html, (plain[1] if plain else latex.title).strip()

    def _included(self, name: str) -> str:
        """Only the statement's own folder is read, since the rest of the package is secret."""
        stem = PurePosixPath(self._name).parent / name
        found = (each for each in (f"{stem}.tex", str(stem)) if each in self._files.paths)
        if not (path := next(found, "")).startswith(FOLDERS):
            raise PackageError(f"{self._name} includes {name[:100]!r}, which is not in its folder.")
        return self._files.text(path)

    def _markdown(self, source: str) -> str:
        def formula(text: str, options: dict[str, Any]) -> str:
            return mathml(text, options["display_mode"])

        parser = MarkdownIt("commonmark").enable("table").use(footnote_plugin)
        parser.use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)
        html = str(parser.render(re.sub(r"\{\{(nextsample|remainingsamples)\}\}", "", source)))
        return re.sub(
            r'(<img\b[^>]*?\bsrc=")([^"]*)', lambda tag: tag[1] + self._address(unquote(tag[2])), html
        )

    def _figure(self, name: str, caption: str) -> str:
        address = self._address(name)
        if not address.lower().endswith(IMAGE_SUFFIXES):
            return f'<a href="{address}">{caption or escape(name)}</a>' if address else caption
        image = f'<img src="{address}" alt="">'
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>" if caption else image

    def _address(self, name: str) -> str:
        """Publish a picture of the statement's folder, and return its address, or "" if there is none."""
        stem = PurePosixPath(self._name).parent / name
        for each in (f"{stem}{suffix}" for suffix in ("", *IMAGE_SUFFIXES, ".pdf")):
            is_picture = each.startswith(FOLDERS) and each.lower().endswith((*IMAGE_SUFFIXES, ".pdf"))
            if is_picture and each in self._files.paths:
                self._public[each] = self._files.paths[each]
                return quote(each)
        return ""


def _samples(package: Package, public: dict[str, Path | bytes]) -> list[Sample]:
    """Return the samples to show, and add those to download to `public`."""
    files, folder, samples = package.files, f"data/{SAMPLE}", []
    secret = ("in", "ans", "out") if package.metadata.is_interactive else ()

    def first(stem: str, suffixes: tuple[str, ...]) -> bytes | None:
        names = (f"{folder}/{stem}.{each}" for each in suffixes if each not in secret)
        return next((files.data(name) for name in names if name in files.paths), None)

    def shown(content: bytes | None) -> str:
        text = decode_text((content or b"")[:MAX_SAMPLE_BYTES], "utf-8", errors="replace")
        return text + "\n\N{HORIZONTAL ELLIPSIS}" * (len(content or b"") > MAX_SAMPLE_BYTES)

    matches = (re.fullmatch(r"(.+)\.(in|in\.statement|interaction)", name) for name in files.under(folder))
    for stem in sorted({match[1] for match in matches if match and ".files/" not in match[1]}):
        if (dialogue := first(stem, ("interaction",))) is not None:
            samples.append(Sample(interaction=shown(dialogue)))
        elif (given := first(stem, SHOWN_INPUT)) is not None:
            samples.append(Sample(input=shown(given), output=shown(first(stem, SHOWN_OUTPUT))))
        for suffix, choices in KIT_FILES.items():
            if (content := first(stem, choices)) is not None:
                public[f"{folder}/{stem}.{suffix}"] = content
    given_files = (f"{folder}/{name}" for name in files.under(folder) if ".files/" in name)
    public |= {name: files.paths[name] for name in given_files}
    return samples


def _local_package(package: Package) -> dict[str, bytes]:
    """Return the YAML files with which a team can judge the samples, unless that needs something secret."""
    samples = [case for case in package.root.cases() if case.name.startswith(f"{SAMPLE}/")]
    if package.validators or package.files.under("include") or not samples:
        return {}
    metadata = package.metadata
    documents: dict[str, object] = {
        NAME: {
            "problem_format_version": "2025-09",
            "name": metadata.title,
            "allow_file_writing": metadata.allow_file_writing,
            "limits": metadata.limits.model_dump(include={"memory", "output", "code"}),
        }
    }
    for case in samples:
        if case.arguments or case.validator_flags:
            documents[f"data/{case.name}.yaml"] = {
                "args": list(case.arguments),
                "output_validator_args": list(case.validator_flags),
            }
    return {
        name: yaml.safe_dump(document, allow_unicode=True).encode() for name, document in documents.items()
    }
