"""How much text two entries share.

A text is a set of runs of tokens, so layout and order do not matter. Its fingerprint is the smallest of their
hashes, which is a fair sample, and the same sample in any text that has them. A sample cannot tell
near-copies apart, so sketches only make a shortlist, and the full texts decide.
"""

import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

VERSION = b"\1"
TOKEN = re.compile(r"\w+|\S")
TOKENS_A_RUN = 6
MAX_CHARACTERS_FINGERPRINTED = 256 * 1024
MAX_CHARACTERS_COMPARED = 1024 * 1024
FINGERPRINT_HASHES = 256
MIN_SHARED = 12  # runs
MIN_SHARE = 0.4  # of the smaller text


class Similarity(NamedTuple):
    overlap: float  # what they share, over what they have together
    share: float  # of the later text


def fingerprint(text: str, given: str = "") -> bytes:
    """Without what is in `given`: all teams start from the same file, which makes none another's heir."""
    hashes = sorted(_hashes(text) - _hashes(given))[:FINGERPRINT_HASHES]
    return VERSION + struct.pack(f">{len(hashes)}I", *hashes)


def shortlist(later: bytes, earlier: Iterable[tuple[int, bytes | memoryview]]) -> list[int]:
    """The keys of the sketches that are alike enough, the most alike first. Of equals, the largest is."""
    own = _unpacked(later)
    alike = [(found.overlap, key) for key, each in earlier if (found := _of_samples(own, _unpacked(each)))]
    return [key for _, key in sorted(alike, reverse=True)]


def closest(
    later: str, earlier: Iterable[tuple[int, str]], given: str = "", preferred: int | None = None
) -> tuple[int, float] | None:
    """The key of the text that is most alike, if any is alike enough, and the share of `later` that it has.

    Of equals, `preferred` wins, or else the smallest key, so that a copy does not take its original's credit.
    """
    common, best = _all_runs(given), None
    own = _all_runs(later) - common
    for key, text in earlier:
        if found := _similarity(own, _all_runs(text) - common):
            candidate = (found.overlap, key == preferred, -key, found.share)
            best = max(best or candidate, candidate)
    return best and (-best[2], best[3])


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    tokens = TOKEN.findall(text[:MAX_CHARACTERS_COMPARED])
    return zip(*(tokens[start:] for start in range(TOKENS_A_RUN)), strict=False)


def _all_runs(text: str) -> set[int]:
    """By Python's own hash, which is quick, but differs between processes and so cannot be stored."""
    return set(map(hash, _runs(text)))


def _hashes(text: str) -> set[int]:
    runs = _runs(text[:MAX_CHARACTERS_FINGERPRINTED])
    return {zlib.crc32(" ".join(run).encode(errors="replace")) for run in runs}


def _unpacked(packed: bytes | memoryview) -> Sequence[int]:
    return struct.unpack_from(f">{len(packed) // 4}I", packed, 1) if packed[:1] == VERSION else ()


def _of_samples(later: Sequence[int], earlier: Sequence[int]) -> Similarity | None:
    # Past the last hash of a full fingerprint, nothing is known of its text.
    reach = min((each[-1] for each in (later, earlier) if len(each) == FINGERPRINT_HASHES), default=2**32)
    ours, theirs = (set(each[: bisect_right(each, reach)]) for each in (later, earlier))
    return _similarity(ours, theirs)


def _similarity(ours: set[int], theirs: set[int]) -> Similarity | None:
    shared = len(ours & theirs)
    if shared < max(MIN_SHARED, MIN_SHARE * min(len(ours), len(theirs))):
        return None
    return Similarity(shared / (len(ours) + len(theirs) - shared), shared / len(ours))
