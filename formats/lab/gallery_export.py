"""Exports the gallery as a static site, by fetching its pages as a visitor and rewriting their links."""

import html
import re
from collections.abc import Callable
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sessions.backends.signed_cookies import SessionStore
from django.contrib.staticfiles import finders
from django.http import Http404
from django.test import RequestFactory
from django.urls import Resolver404, resolve, reverse

from competitions import disclosure
from competitions.models import Competition
from formats.lab import visibility
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.contracts.values import media_of
from formats.lab.pages import html_player
from podium.web.visit import EXPORTING

INDEX_FILE = "podium-gallery.txt"
VERSION = "This folder is a gallery that Podium exported, in version 1 of that format.\n"
LINKS = ("href", "src", "data-play")
PAGES = {
    "podium:briefs": "briefs.html",
    "podium:brief": "brief-{id}{page}.html",
    "podium:gallery": "index{page}.html",
    "podium:submission": "record-{number}.html",
    "podium:compare": "compare-{number}-{id}.html",
    "podium:play": "play/{digest}.html",
    # A host would serve an .html or an .svg with the site's origin. It serves this as plain text.
    "podium-api:record-file": "files/{digest}.txt",
}
# By URL name, the arguments that are claim numbers.
CLAIM_ARGS = {
    "submission": ["number"],
    "compare": ["number", "id"],
    "play": ["number"],
    "record-file": ["id"],
}


class ExportError(Exception):
    pass


def export(competition: Competition, folder: Path) -> int:
    """Write the gallery over any earlier export, and return its number of claims. Raises ExportError."""
    if competition.plugins.challenge_of(ClaimChallenge) is None:
        raise ExportError(f"{competition} has no gallery.")
    if not disclosure.VISITOR.may_visit(competition):
        raise ExportError(f"An export is what a visitor sees, and {competition} is private, or a draft.")
    try:
        earlier = old.read_text().splitlines()[1:] if (old := folder / INDEX_FILE).exists() else None
        if earlier is None and folder.exists() and any(folder.iterdir()):
            raise ExportError(f"{folder} is not empty, and is not an earlier export. Name another folder.")
        site = _Site(competition)
        files = site.crawl()
        index = "\n".join([VERSION.strip(), *sorted(files), ""]).encode()
        for name, content in (files | {INDEX_FILE: index}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for name in set(earlier or ()) - files.keys():  # such as the files of a withdrawn claim
            if (path := folder / name).resolve().is_relative_to(folder.resolve()):
                path.unlink(missing_ok=True)
    except OSError as error:
        raise ExportError(f"Cannot write to {folder}: {error.strerror}.") from None
    return len(site.numbers)


class _RelinkedPage(HTMLParser):
    """A page with its links rewritten to the export's files. Text that only looks like a tag is unchanged."""

    def __init__(self, page: str, local: Callable[[str], str | None]) -> None:
        super().__init__()
        self._page, self._local_name = page, local
        self._line_starts = [0, *accumulate(len(line) + 1 for line in page.split("\n"))]
        self._pieces: list[str] = []
        self._copied = 0
        self.feed(page)

    def __str__(self) -> str:
        return "".join(self._pieces) + self._page[self._copied :]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        links = {name: value for name, value in attrs if name in LINKS and value and value.startswith("/")}
        if not links:
            return
        kept = {name: value for name, value in attrs if name not in links}
        kept |= {name: file for name, address in links.items() if (file := self._local_name(address))}
        written = "".join(f' {name}="{html.escape(value or "")}"' for name, value in kept.items())
        (line, column), old = self.getpos(), self.get_starttag_text() or ""
        start = self._line_starts[line - 1] + column
        self._pieces += self._page[self._copied : start], f"<{tag}{written}{'/' * old.endswith('/>')}>"
        self._copied = start + len(old)


class _Site:
    def __init__(self, competition: Competition) -> None:
        self._slug = competition.slug
        shown = visibility.gallery(disclosure.submissions(disclosure.VISITOR, competition))
        self.numbers = set(shown.values_list("number", flat=True))
        # Some hosts read this file. For other hosts, each page has as much of the policy as a page can.
        headers = "".join(f"  {name}: {value}\n" for name, value in html_player.HEADERS.items())
        self._files = {"_headers": f"/play/*\n{headers}".encode()}
        self._to_relink: list[str] = []

    def crawl(self) -> dict[str, bytes]:
        self._local_name(reverse("podium:gallery", args=[self._slug]))
        while self._to_relink:
            name = self._to_relink.pop()
            self._files[name] = str(_RelinkedPage(self._files[name].decode(), self._local_name)).encode()
        return self._files

    def _local_name(self, address: str) -> str | None:
        """Return the name of the exported file for an address, or None if it is not part of the gallery."""
        static = re.fullmatch(f"{settings.STATIC_URL}(podium/\\w+\\.\\w+)", address)
        if static and (found := finders.find(static[1])):
            self._files[static[1]] = Path(found).read_bytes()
            return static[1]
        try:
            return self._page(address)
        except (Resolver404, Http404, ValueError):  # an entrant's Markdown can link anywhere
            return None

    def _page(self, address: str) -> str | None:
        route, query = resolve(urlsplit(address).path), urlsplit(address).query
        claims = {route.kwargs[key] for key in CLAIM_ARGS.get(route.url_name or "", ())}
        is_known = route.view_name in PAGES and route.kwargs["slug"] == self._slug and claims <= self.numbers
        if not (is_known and re.fullmatch(r"(page=[1-9][0-9]{0,3})?", query)):
            return None
        page = "" if query in ("", "page=1") else f"-page-{query.removeprefix('page=')}"
        name = PAGES[route.view_name].format(**route.kwargs, page=page)
        if known := self._files.keys() & {name, name.replace(".txt", ".png")}:
            return known.pop()
        request = RequestFactory().get(address, **{EXPORTING: True})  # type: ignore[arg-type]
        request.session = SessionStore()
        if (response := route.func(request, **route.kwargs)).status_code != 200:
            return None
        content = response.getvalue()
        name = name.replace(".txt", ".png") if media_of(content) == "png" else name
        self._files[name] = content
        self._to_relink += [] if "/" in name else [name]
        return name
