import pytest

from challenges.files.archive import pack
from formats.cases.contracts.case import Case, CaseError, Split, case_files, read_cases
from tests.support.agents import cases, raw_zip


def test_a_collection_as_people_save_it_reads_like_a_clean_one():
    members = [
        ("My cases\\README.txt", b""),
        ("My cases\\Shared\\tool", b"shared"),
        ("My cases\\Shared\\own", b"shared"),
        ("My cases\\Validation\\a\\own", b"own"),
        ("My cases\\Validation\\a\\Hidden\\answer", b"42"),
        ("My cases\\Validation\\a\\source\\.git\\HEAD", b"history"),
        ("__MACOSX/._x", b""),
    ]
    [case] = read_cases(raw_zip(members))
    assert (case.id, case.split, case.hidden) == ("a", Split.VALIDATION, {"answer": b"42"})
    assert case.public == {"own": b"own", "tool": b"shared"}


def test_cases_come_back_as_they_were_stored_and_laid_out():
    given = [*cases().values(), Case("lone", Split.TEST, {"only/folder": b""})]
    assert {case.id: case for case in read_cases(pack(case_files(given)))} == {
        case.id: case for case in given
    }
    assert [Case.unpacked(case.id, case.split, case.packed()) for case in given] == given


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a/x", "b/x"], "There is no case in it"),
        (["test/a/x", "training/b/x"], "'training' is not a split"),
        (["test/a/x", "validation/a/x"], "a is in both test and validation"),
        (["test/a b/x"], "'a b' cannot name a case"),
        (["test/a/x", "shared/x/y"], "'x' is in the zip twice"),
    ],
)
def test_a_collection_that_cannot_be_meant_is_refused(names, cause):
    with pytest.raises(CaseError, match=cause):
        list(read_cases(pack((name, b"") for name in names)))
