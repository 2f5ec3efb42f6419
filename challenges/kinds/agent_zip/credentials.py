"""Finds keys that were packed into an entry by mistake."""

import re

PLACEHOLDER = re.compile(rb"xxxx|your|example|placeholder|dummy", re.IGNORECASE)
# Each pattern begins with literal text, which makes the search fast.
PATTERNS = {
    "a private key": [rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])+[\w+/]", rb"PuTTY-User-Key-File-\d"],
    "an API key": [
        rb"sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,200}",  # OpenAI, Anthropic, and many like them
        rb"gsk_[A-Za-z0-9]{40}",
        rb"xai-[A-Za-z0-9]{40}",
        rb"hf_[A-Za-z0-9]{34}\b",
        rb"AIza[\w-]{35}(?![\w+/-])",
        rb"AKIA[A-Z0-9]{16}\b",
        rb"gh[pousr]_[A-Za-z0-9]{36}",
        rb"github_pat_\w{50}",
        rb"xox[abpr]-\d[\w-]{20}",
    ],
    "a team's token": [rb"podium_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])"],
}
UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
MAX_PLACEHOLDERS = 1000


def find_secret(content: bytes) -> tuple[str, int] | None:
    """Return a description and the line number of a secret in the file, or None."""
    if content.startswith(UTF_16_MARKS):
        content = content.replace(b"\0", b"")
    for what, patterns in PATTERNS.items():
        for pattern in patterns:
            for match, _ in zip(re.finditer(pattern, content), range(MAX_PLACEHOLDERS), strict=False):
                is_in_a_word = content[max(0, match.start() - 1) : match.start()].isalnum()
                if not (is_in_a_word or PLACEHOLDER.search(match[0])):
                    return what, content.count(b"\n", 0, match.start()) + 1
    return None
