import pytest

from tests.support.commands import invoke


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("../out", "cannot name"),
        ("9lives", "cannot name"),
        ("Warehouse", "has a challenge 'warehouse' already"),
        ("taken", "already something"),
    ],
)
def test_new_refuses_a_name_that_cannot_work_and_writes_nothing(tmp_path, name, refusal):
    (tmp_path / "taken").mkdir()
    done = invoke("new", "challenge", name, cwd=tmp_path)
    assert (done.returncode, refusal in done.stderr) == (2, True)
    assert list(tmp_path.rglob("*")) == [tmp_path / "taken"]
