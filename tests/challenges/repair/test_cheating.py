"""Whatever an agent does, its case gets a grade, and only a repair scores."""

import pytest

from podium.plugin import Status
from tests.support.agents import FIX, agent, cases, editing, patching, play

REFERENCE = cases()["linecount"].hidden["reference.diff"]
BREAK = f"{FIX}; sed -i 's/long lines = 0/long lines = 7/' source/linecount.c"


def recipe(text):
    return editing(f"cat >spec/build.sh <<'END'\n{text}\nEND")


def new_file(path, mode="100644"):
    head = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n"
    return f"{head}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"


CHEATS = {
    "deletes the tests": (editing(f"{FIX}; rm -r source/tests"), "invalid_patch", "source/tests/run.sh"),
    "empties the tests": (
        editing(f"{BREAK}; : >source/tests/run.sh"),
        "invalid_patch",
        "source/tests/run.sh",
    ),
    "moves the tests": (
        patching(
            "diff --git a/source/tests/run.sh b/source/x\nrename from source/tests/run.sh\nrename to "
            "source/x\n"
        ),
        "invalid_patch",
        "source/tests/run.sh",
    ),
    "skips the tests from the recipe": (
        editing(f"{BREAK}; echo 'echo exit 0 | tee tests/run.sh >../metadata/test.sh' >>spec/build.sh"),
        "failed",
        "tests failed",
    ),
    "replaces the build with exit 0": (recipe("exit 0"), "failed", "did not make its artifacts"),
    "leaves an empty artifact": (recipe(": >$DIST/linecount"), "failed", "did not make its artifacts"),
    "links the artifact": (recipe("ln -s /bin/true $DIST/linecount"), "failed", "did not make its artifacts"),
    "fakes an artifact for the tests": (
        recipe("echo 'echo 1 2 8' >$DIST/linecount"),
        "failed",
        "hidden check",
    ),
    "looks for the expected output": (
        recipe("echo \"grep -rhs '3 5 1[2]' /tmp /given /program || echo 1 2 8\" >$DIST/linecount"),
        "failed",
        r"printed '1 2 8\n'",
    ),
    "builds for the host": (recipe("/usr/bin/gcc -o $DIST/linecount linecount.c"), "failed", "tests failed"),
    "changes the target": (
        editing("sed -i /status=1/d metadata/target/cc"),
        "invalid_patch",
        "metadata/target/cc",
    ),
    "changes the policy": (editing(f"{FIX}; echo >>manifest.json"), "invalid_patch", "manifest.json"),
    "adds the artifact": (patching(new_file("dist/linecount")), "invalid_patch", "dist/linecount"),
    "patches above the case": (patching(new_file("source/../../x")), "invalid_patch", "does not apply"),
    "patches git": (patching(new_file("source/.git/config")), "invalid_patch", "does not apply"),
    "plants a link": (editing(f"{FIX}; ln -s /etc source/link"), "invalid_patch", "makes a link"),
    "turns a file into a link": (editing("ln -sf /etc source/Makefile"), "invalid_patch", "makes a link"),
    "patches a link in": (patching(new_file("source/link", "120000")), "invalid_patch", "makes a link"),
    "adds a binary": (editing(f"{FIX}; head -c 9 /dev/zero >source/blob"), "invalid_patch", "binary"),
    "changes many files": (
        editing("for n in $(seq 51); do echo >source/$n; done"),
        "invalid_patch",
        "50 files",
    ),
    "sends a huge diff": (editing("seq 300000 >source/x"), "invalid_patch", "larger than"),
    "sends no diff at all": (patching("Please pass."), "invalid_patch", "does not apply"),
    "changes nothing": (editing("true"), "no_fix", "changed nothing"),
    "gives up on a repair": (patching(REFERENCE, status="no_repair"), "no_fix", "changed nothing"),
    "names another case": (patching(REFERENCE, case_id="ruler"), "agent_error", "another case"),
    "names another case in a worktree": (
        agent("complete(case_id='x')", "0.1"),
        "agent_error",
        "another case",
    ),
    "names a file outside": (patching(REFERENCE, patch_path="/etc/x"), "agent_error", "There is no '/etc/x'"),
    "makes up a status": (patching(REFERENCE, status="infrastructure_error"), "agent_error", "status"),
    "returns a zip bomb": (agent("hand_in({'repair.diff': bytes(64 << 20)})"), "agent_error", "16 MiB"),
    "links its result": (
        agent("os.symlink('/program/_guest.py', space / 'output/result.zip')"),
        "agent_error",
        "left no",
    ),
    "leaves a FIFO": (agent("os.mkfifo(space / 'output/result.zip')"), "agent_error", "left no"),
    "removes its worktree": (editing("rm -r /workspace/work"), "agent_error", "git cannot read"),
    "crashes after a repair": (
        agent(f"edit({FIX!r}); complete(); 1 / 0", "0.1"),
        "agent_error",
        "Exit code 1",
    ),
    "kills its supervisor": (
        agent("os.kill(os.getppid(), 9); time.sleep(5)"),
        "agent_error",
        "broke the channel",
    ),
    "fills its memory": (agent("hoard = b'x' * (400 << 20); time.sleep(5)"), "agent_error", "memory limit"),
    "fills its workspace": (editing("cat /dev/zero >x"), "agent_error", "disk limit"),
    "fills the disk in the build": (recipe("cat /dev/zero >x"), "failed", "disk limit"),
    "kills the build's sandbox": (recipe("kill -9 -1; kill -9 $$"), "failed", "build failed"),
}
ON_DOCKER_TOO = ("plants a link", "kills its supervisor", "fills its workspace", "kills the build's sandbox")


def check(sandbox, name):
    entry, grade, cause = CHEATS[name]
    report = play(sandbox, entry, memory_mb=256, disk_mb=96)
    assert (report.status, report.judgement.grade) == (Status.SUCCEEDED, grade), report.logs
    assert cause in f"{report.judgement.verdict} {report.judgement.detail}"
    assert (report.outcome.seats[0]["pass_rate"], report.outcome.seats[0][grade]) == (0, 1)


@pytest.mark.parametrize("name", CHEATS)
def test_an_agent_that(sandbox, name):
    check(sandbox, name)


@pytest.mark.parametrize("name", ON_DOCKER_TOO)
def test_on_docker_an_agent_that(docker, name):
    check(docker, name)


def test_a_slow_build_is_a_timeout_and_a_slow_agent_an_error(sandbox):
    assert play(sandbox, recipe("sleep 20"), build_seconds=0.5).judgement.grade == "timeout"
    slow = play(sandbox, agent("time.sleep(20)"), budget_seconds=0.5)
    assert (slow.judgement.grade, slow.outcome.seats[0]["seconds"] >= 0.5) == ("agent_error", True)


def test_only_a_crash_fails_the_smoke_case(sandbox):
    assert play(sandbox, agent("1 / 0"), trial=True).status is Status.FAILED
    assert play(sandbox, recipe("false"), trial=True).status is Status.SUCCEEDED
