import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.problem_package.default_validator import DefaultValidator


@pytest.mark.parametrize(
    ("flags", "output", "answer", "is_right"),
    [
        ("", b" YES\r\n\n2", b"yes 2\n", True),
        ("", b"yes", b"yes 2", False),
        ("", b"yes 2 3", b"yes 2", False),
        ("", b"1.0", b"1", False),
        ("", "É".encode(), "é".encode(), False),
        ("", b"a\x1cb", b"a b", False),
        ("case_sensitive", b"YES", b"yes", False),
        ("space_change_sensitive", b"A  b\n", b"a  b\n", True),
        ("space_change_sensitive", b"a b", b"a b\n", False),
        ("space_change_sensitive", b" a", b"a ", False),
        ("float_tolerance 1e-3", b"3.14e-2 ok", b"0.0314 OK", True),
        ("float_tolerance 1e-3", b"1000.9", b"1000", True),
        ("float_absolute_tolerance 1e-3", b"1000.9", b"1000", False),
        ("float_relative_tolerance 1e-3", b"0.0001", b"0", False),
        ("float_relative_tolerance 1e-3 float_absolute_tolerance 0.5", b"0.5", b"0", True),
        ("float_tolerance 0", b"1.0", b"1", True),
        ("float_tolerance 1", b"nan", b"1", False),
        ("float_tolerance 1", b"1e999", b"1", False),
        ("float_tolerance 1", b"1_0", b"10", False),
        ("float_tolerance 1", b"0x1", b"1", False),
    ],
)
def test_flags(flags, output, answer, is_right):
    assert (DefaultValidator.of(flags.split()).difference(output, answer) == "") == is_right


@given(
    st.lists(st.from_regex(rb"\A[a-z0-9.]{1,5}\Z"), min_size=1),
    st.sampled_from([b" ", b"\r\n", b"\t\v"]),
    st.data(),
)
def test_only_the_tokens_matter(tokens, space, data):
    answer, index = b"\n".join(tokens), data.draw(st.integers(0, len(tokens) - 1))
    assert not DefaultValidator().difference(space + space.join(tokens).upper(), answer)
    tokens[index] += b"x"
    assert f"Token {index + 1} " in DefaultValidator().difference(space.join(tokens), answer)
