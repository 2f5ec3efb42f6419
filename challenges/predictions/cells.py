"""Turns a column of text into numbers, or matches it with known ids or labels. Errors name the rows."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from challenges.files.sheet import SheetError

MAX_FINDINGS = 5
LARGEST = 1e100  # its square is still a number
USUAL_MARKS = {",": ".", ";": ","}  # for decimals, by the separator between cells
NUMBER = r"^[+-]?(\d+([{0}]\d*)?|[{0}]\d+|[1-9]\d{{0,2}}([{1}]\d{{3}})+([{0}]\d*)?)([eE][+-]?\d+)?%?$"
EXPONENT = r"^-?\d([.,]\d+)?e\+\d\d?$"  # it needs its sign, since 12e34 may be a hexadecimal id


def refuse(is_wrong: Any, rows: Any, finding: Callable[[int], str]) -> None:
    """Raise SheetError if any row is wrong. `finding` describes the row with an index."""
    if len(wrong := np.flatnonzero(is_wrong)):
        lines = [f"Row {rows[index]}: {finding(int(index))}" for index in wrong[:MAX_FINDINGS]]
        more = [f"And {len(wrong) - MAX_FINDINGS:,} more such rows."] * (len(wrong) > MAX_FINDINGS)
        raise SheetError("\n".join([*lines, *more]))


def quoted(texts: Any, index: int) -> str:
    return repr(texts[index].as_py()[:60])


def numbers(texts: Any, rows: Any, separator: str, name: str) -> Any:
    """Return a column as finite floats, with the decimal mark that its cells show. Raises SheetError."""
    values = None
    with suppress(pa.ArrowInvalid):
        values = texts.cast(pa.float64()).to_numpy() if separator == "," else None
    if values is None:
        values = _localized(texts, rows, separator)

    def finding(index: int) -> str:
        if not texts[index].as_py():
            return f"{name} is empty."
        cause = "not a number" if np.isnan(values[index]) else f"past the limit of {LARGEST:g}"
        return f"{name} is {quoted(texts, index)}, which is {cause}."

    refuse(~(np.abs(values) <= LARGEST), rows, finding)
    return values


def _localized(texts: Any, rows: Any, separator: str) -> Any:
    """Return the numbers, with NaN for each cell that is none."""
    texts = pc.replace_substring_regex(texts, "(\\d)[ '\u00a0\u202f\u2019](\\d\\d\\d)", r"\1\2")
    texts = pc.replace_substring(texts, "\N{MINUS SIGN}", "-")
    fits = {mark: _matches(texts, NUMBER.format(mark, other)) for mark, other in (".,", ",.")}
    mark = max(fits, key=lambda each: (fits[each].sum(), each == USUAL_MARKS.get(separator)))
    if fits["."].sum() == fits[","].sum():  # only the mark that goes with the separator can be trusted
        unusual = ".,".replace(USUAL_MARKS.get(separator, ""), "")
        advice = "Save the numbers with no thousands separator, and with more or fewer than three decimals."
        is_open = fits["."] & fits[","] & _matches(texts, f"[{unusual}]")
        refuse(
            is_open & (np.cumsum(is_open) == 1),
            rows,
            lambda index: (
                f"{quoted(texts, index)} is ambiguous with {separator!r} between the cells. {advice}"
            ),
        )
    plain = pc.replace_substring(pc.replace_substring(texts, "," if mark == "." else ".", ""), ",", ".")
    values = pc.if_else(fits[mark], pc.utf8_trim(plain, "+%"), "nan").cast(pa.float64()).to_numpy()
    return np.where(_matches(texts, "%$"), values / 100, values)


def keys(texts: Any) -> Any:
    """Return one text for all that a spreadsheet makes of a value: 007, 7.0, 7e+00, or other capitals."""
    texts = pc.utf8_lower(texts)
    if (has_exponent := _matches(texts, EXPONENT)).any():
        written = (Decimal(each.replace(",", ".")) for each in texts.filter(has_exponent).to_pylist())
        texts = pc.replace_with_mask(texts, has_exponent, pa.array(f"{each:f}" for each in written))
    texts = pc.replace_substring_regex(texts, r"^(-?)0*(\d+?)([.,]0+)?$", r"\1\2")
    return pc.replace_substring_regex(texts, r"^(-?\d+)[.,](\d*?[1-9])0*$", r"\1.\2")


def places(texts: Any, known: Any) -> Any:
    """Return the index of each text among the known ones, or -1. An exact match wins over one by `keys`."""
    if texts.equals(known):
        return np.arange(len(known))
    with suppress(pa.ArrowInvalid):  # a table matches whole numbers ten times faster than a hash matches text
        whole = known.cast(pa.int64()).to_numpy()
        if whole[0] >= 0 and whole[-1] < 8 * len(whole) and (whole[1:] > whole[:-1]).all():
            lookup = np.full(whole[-1] + 2, -1, np.int32)
            lookup[whole] = np.arange(len(whole))
            return lookup[texts.cast(pa.int64()).to_numpy().clip(-1, whole[-1] + 1)]
    found = _indexes(texts, known)
    if (is_open := found < 0).any():
        found[is_open] = _indexes(keys(texts.filter(is_open)), _unambiguous(keys(known)))
    return found


def _unambiguous(texts: Any) -> Any:
    """Replace the texts that appear twice with nulls."""
    codes = texts.dictionary_encode().indices.to_numpy()
    return pc.if_else(np.bincount(codes)[codes] > 1, None, texts)


def _indexes(texts: Any, known: Any) -> Any:
    return pc.index_in(texts, known).fill_null(-1).to_numpy().copy()


def _matches(texts: Any, pattern: str) -> Any:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def refuse_repeats(ids: Any, codes: Any, rows: Any) -> None:
    """Raise SheetError if an id appears twice. Equal ids have the same number in `codes`."""
    first = np.empty(codes.max() + 1, np.int64)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    first = first[codes]
    refuse(
        first != np.arange(len(codes)),
        rows,
        lambda at: f"the id {quoted(ids, at)} is in row {rows[first[at]]} already.",
    )
