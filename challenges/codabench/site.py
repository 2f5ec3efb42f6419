"""Turns a bundle's texts and logo into a competition's site."""

import re
import unicodedata
from typing import Any

from markdown_it import MarkdownIt
from markdownify import markdownify

from challenges.codabench.bundle import Bundle
from challenges.files.documents import DocumentError
from challenges.files.pictures import format_of
from scoring.plugin import SettingsError

MAX_PAGE_CHARACTERS = 100_000
HTML = re.compile(r"</(p|div|h\d|a|b|span|table|ul|ol|center|body)>|<(br|img|hr)\b|<!--", re.IGNORECASE)


def site_of(bundle: Bundle, attachments: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Return the site's keys of a competition file, and add to `attachments` and `notes`."""
    manifest, pages = bundle.manifest, list[dict[str, str]]()
    listed = [(page.title, page.file) for page in manifest.pages]
    if manifest.terms:
        listed += [] if manifest.terms in (file for _, file in listed) else [("Terms", manifest.terms)]
        notes.append("The terms are a page. Podium does not ask teams to accept them.")
    for title, file in listed:
        text = _markdown(file, bundle.text(file))
        if len(text) > MAX_PAGE_CHARACTERS:
            text = re.sub(r"!\[[^\]]*\]\(data:[^)]*\)", "", text)[:MAX_PAGE_CHARACTERS]
            notes.append(f"{file} is longer than a page can be, so it lost its embedded pictures or its end.")
        slug = slug_of(title, "page", [each["slug"] for each in pages])
        pages += [{"slug": slug, "title": title[:40], "text": text}] if text else []
    is_long = len(description := " ".join(manifest.description.split())) > 300
    rules = [
        description * is_long,
        *(f"**{each.name}**: {each.description}" for each in manifest.phases if each.description),
    ]
    rules += [f"**{each.name or 'Task'}**: {each.description}" for each in manifest.tasks if each.description]
    images = []
    if suffix := _logo_suffix(bundle):
        attachments[f"images/logo.{suffix}"], images = bundle.file(manifest.image), [f"logo.{suffix}"]
        rules.insert(0, f"![](logo.{suffix})")
    elif manifest.image:
        notes.append(
            f"The image {manifest.image} is missing, or is not a PNG, JPEG, GIF or WebP of up to 5 MiB."
        )
    return {
        "slug": slug_of(manifest.title, "competition", []),
        "title": manifest.title[:120],
        "description": f"{description[:299]}\N{HORIZONTAL ELLIPSIS}" if is_long else description,
        "rules": "\n\n".join(filter(None, rules)),
        "registration": "open" if manifest.registration_auto_approve else "approved",
        "pages": pages,
        "images": images,
    }


def slug_of(title: str, default: str, taken: list[str]) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-") or default
    return next(
        each for each in (slug, *(f"{slug}-{n}" for n in range(2, len(taken) + 2))) if each not in taken
    )


def _markdown(name: str, text: str) -> str:
    """Podium's pages show HTML as text, so convert it."""
    if name.lower().endswith((".html", ".htm")):
        return str(markdownify(text, heading_style="ATX")).strip()
    html = MarkdownIt("commonmark").enable("table").render(text)
    return str(markdownify(html, heading_style="ATX")).strip() if HTML.search(text) else text.strip()


def _logo_suffix(bundle: Bundle) -> str:
    try:
        return format_of(bundle.file(bundle.manifest.image))
    except (DocumentError, SettingsError):
        return ""
