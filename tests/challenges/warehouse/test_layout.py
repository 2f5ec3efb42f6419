import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.warehouse.layout import Layout, LayoutError

SHELVES = [list(shelf) for shelf in Layout.starter().shelves]


def with_shelves(*cells):
    """The starter layout with its last shelves moved to these cells."""
    return {"schema_version": 1, "shelves": [*SHELVES[: -len(cells)], *cells]}


def test_order_tuples_other_keys_and_the_other_name_make_no_difference():
    raw = {"schema_version": 1, "shelf_cells": tuple(map(tuple, reversed(SHELVES))), "note": object()}
    assert Layout.parse(raw) == Layout.parse(Layout.starter().normalized()) == Layout.starter()


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (SHELVES, "A layout is a dict"),
        ({"shelves": SHELVES}, '"schema_version" must be 1, not None'),
        ({"schema_version": 2, "shelves": SHELVES}, "must be 1, not 2"),
        ({"schema_version": 1}, '"shelves" must be a list'),
        ({"schema_version": 1, "shelves": SHELVES[1:]}, "exactly 960 shelves, not 959"),
        (with_shelves([3, 3]), "(3, 3) is listed twice"),
        (with_shelves([0, 7]), "(0, 7) is off the floor"),
        (with_shelves([7, 51]), "(7, 51) is off the floor"),
        (with_shelves([2.0, 2]), "plain ints, not [2.0, 2]"),
        (with_shelves([True, 3]), "plain ints, not [True, 3]"),
        (with_shelves([2, 2, 2]), "plain ints, not [2, 2, 2]"),
        (with_shelves([5, 1]), "(5, 1) covers the entry cell of robot 1"),
        (with_shelves([5, 5]), "(4, 5) has no free floor cell beside it"),
        (with_shelves([49, 50], [50, 48], [49, 49]), "(50, 49) cannot be reached"),
    ],
)
def test_an_error_names_the_rule_and_the_cell(raw, cause):
    with pytest.raises(LayoutError, match=re.escape(cause)):
        Layout.parse(raw)


@given(st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists))
def test_any_junk_is_a_layout_error(junk):
    for raw in (junk, {"schema_version": junk}, {"schema_version": 1, "shelves": junk}):
        with pytest.raises(LayoutError):
            Layout.parse(raw)
