import pytest

from challenges.files.documents import DocumentError
from challenges.resources import lock


@pytest.mark.parametrize(
    "line",
    [
        "-e .",
        "-e file:.",
        "--editable=./[dev]",
        ".",
        "--index-url http://127.0.0.1/simple",
        "--extra-index-url=http://127.0.0.1/cpu --trusted-host 127.0.0.1",
        "-i http://127.0.0.1/simple",
        "--find-links wheels",
        "--only-binary :all:",
        "--pre",
    ],
)
def test_the_agents_own_project_and_options_for_indexes_are_ignored(line):
    assert list(map(str, lock.read(f"{line}\nb==1.0+cpu\nc===2\n".encode()))) == ["b==1.0+cpu", "c==2"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("-e ../library", "If that is the agent itself, delete the line"),
        ("six @ file:///build/six/work", "pip list --format=freeze"),
        ("-r base.txt", "other files are not allowed"),
        ("--pre six==1", "not a pin"),
    ],
)
def test_a_line_that_would_lose_a_dependency_is_refused_with_advice(line, advice):
    with pytest.raises(DocumentError, match=advice):
        lock.read(line.encode())
