"""How much text two entries share, from a small sample of each.

A text is a set of hashed runs of tokens, so layout and order do not matter. Its sketch is the smallest
of those hashes, which is a fair sample, and the same sample in any text that has them.
"""

import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

VERSION = b"\1"
TOKEN = re.compile(r"\w+|\S")
TOKENS_A_RUN = 6
MOST_CHARACTERS = 256 * 1024
SKETCH_HASHES = 256
LEAST_SHARED = 12  # hashes
LEAST_SHARE = 0.4  # of the smaller text


class Likeness(NamedTuple):
    overlap: float  # what they share, over what they have together
    share: float  # of the later text


def sketch(text: str, given: str = "") -> bytes:
    """Without what is in `given`: all teams start from the same file, which makes none another's heir."""
    hashes = sorted(_hashes(text) - _hashes(given))[:SKETCH_HASHES]
    return VERSION + struct.pack(f">{len(hashes)}I", *hashes)


def closest(later: bytes, earlier: Iterable[tuple[int, bytes | memoryview]]) -> tuple[int, float] | None:
    """The key of the sketch that is most alike, if any is alike enough, and the share of `later` that it has.

    Of equals, the smallest key wins, so that a copy does not take its original's credit.
    """
    own = _unpacked(later)
    alike = [(found, -key) for key, each in earlier if (found := _likeness(own, _unpacked(each)))]
    if not alike:
        return None
    found, key = max(alike)
    return -key, found.share


def _hashes(text: str) -> set[int]:
    tokens = TOKEN.findall(text[:MOST_CHARACTERS])
    runs = zip(*(tokens[start:] for start in range(TOKENS_A_RUN)), strict=False)
    return {zlib.crc32(" ".join(run).encode(errors="replace")) for run in runs}


def _unpacked(packed: bytes | memoryview) -> Sequence[int]:
    return struct.unpack_from(f">{len(packed) // 4}I", packed, 1) if packed[:1] == VERSION else ()


def _likeness(later: Sequence[int], earlier: Sequence[int]) -> Likeness | None:
    # Past the last hash of a full sketch, nothing is known of its text.
    reach = min((each[-1] for each in (later, earlier) if len(each) == SKETCH_HASHES), default=2**32)
    ours, theirs = (set(each[: bisect_right(each, reach)]) for each in (later, earlier))
    shared = len(ours & theirs)
    if shared < max(LEAST_SHARED, LEAST_SHARE * min(len(ours), len(theirs))):
        return None
    return Likeness(shared / len(ours | theirs), shared / len(ours))
