"""Measures how much text two entries share.

A text is treated as a set of token n-grams, so layout and order do not matter. Its fingerprint is their
smallest hashes: a fair sample, and the same sample in any text that has them. A sample cannot tell
near-copies apart, so fingerprints only make a shortlist, and the full texts decide.
"""

import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

VERSION = b"\1"
TOKEN = re.compile(r"\w+|\S")
NGRAM_LENGTH = 6
MAX_CHARACTERS_FINGERPRINTED = 256 * 1024
MAX_CHARACTERS_COMPARED = 1024 * 1024
FINGERPRINT_HASHES = 256
MIN_SHARED = 12  # n-grams
MIN_SHARE = 0.4  # of the smaller text


class Similarity(NamedTuple):
    overlap: float  # the intersection over the union
    share: float  # of the later text


def fingerprint(text: str, starter: str = "") -> bytes:
    """Return the text's fingerprint, ignoring the starter's text, which all teams have in common."""
    hashes = sorted(_stable_hashes(text) - _stable_hashes(starter))[:FINGERPRINT_HASHES]
    return VERSION + struct.pack(f">{len(hashes)}I", *hashes)


def shortlist(later: bytes, earlier: Iterable[tuple[int, bytes | memoryview]]) -> list[int]:
    """Return the keys of the similar fingerprints, most similar first. In a tie the largest key is first."""
    own = _unpacked(later)
    similar = [(found.overlap, key) for key, each in earlier if (found := _estimate(own, _unpacked(each)))]
    return [key for _, key in sorted(similar, reverse=True)]


def closest(
    later: str, earlier: Iterable[tuple[int, str]], starter: str = "", preferred: int | None = None
) -> tuple[int, float] | None:
    """Return the key of the most similar text and the share of `later` that it has, if any is similar.

    In a tie `preferred` wins, or else the smallest key, so that a copy does not take its original's credit.
    """
    common, best = _fast_hashes(starter), None
    own = _fast_hashes(later) - common
    for key, text in earlier:
        if found := _similarity(own, _fast_hashes(text) - common):
            candidate = (found.overlap, key == preferred, -key, found.share)
            best = max(best or candidate, candidate)
    return best and (-best[2], best[3])


def _ngrams(text: str) -> Iterator[tuple[str, ...]]:
    tokens = TOKEN.findall(text[:MAX_CHARACTERS_COMPARED])
    return zip(*(tokens[start:] for start in range(NGRAM_LENGTH)), strict=False)


def _fast_hashes(text: str) -> set[int]:
    """Hash the n-grams with Python's `hash`, which is fast, but differs by process and cannot be stored."""
    return set(map(hash, _ngrams(text)))


def _stable_hashes(text: str) -> set[int]:
    ngrams = _ngrams(text[:MAX_CHARACTERS_FINGERPRINTED])
    return {zlib.crc32(" ".join(ngram).encode(errors="replace")) for ngram in ngrams}


def _unpacked(packed: bytes | memoryview) -> Sequence[int]:
    return struct.unpack_from(f">{len(packed) // 4}I", packed, 1) if packed[:1] == VERSION else ()


def _estimate(later: Sequence[int], earlier: Sequence[int]) -> Similarity | None:
    # A full fingerprint says nothing about hashes above its last one.
    limit = min((each[-1] for each in (later, earlier) if len(each) == FINGERPRINT_HASHES), default=2**32)
    ours, theirs = (set(each[: bisect_right(each, limit)]) for each in (later, earlier))
    return _similarity(ours, theirs)


def _similarity(ours: set[int], theirs: set[int]) -> Similarity | None:
    shared = len(ours & theirs)
    if shared < max(MIN_SHARED, MIN_SHARE * min(len(ours), len(theirs))):
        return None
    return Similarity(shared / (len(ours) + len(theirs) - shared), shared / len(ours))
