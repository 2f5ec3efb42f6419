"""GPU routing and the sandboxes' device arguments, with a simulated driver."""

import uuid

import pytest
from docker import APIClient

from competitions import tasks
from competitions.judging import referee, workers
from competitions.models import Competition, Run
from sandboxing import gpus
from sandboxing.bubblewrap import arguments
from sandboxing.contract import Gpu, Program
from sandboxing.docker.backend import Docker


def forget():
    gpus.available.cache_clear()
    tasks.abilities.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(*minors):
        for minor in minors:
            (folder := tmp_path / f"0000:0{minor}:00.0").mkdir()
            (folder / "information").write_text(
                f"Model: \t X\nGPU UUID: \t GPU-{uuid.uuid4()}\nDevice Minor: \t {minor}\n"
            )
            (tmp_path / f"nvidia{minor}").touch()
        forget()

    for name in ("DRIVER", "DEVICES"):
        monkeypatch.setattr(gpus, name, tmp_path)
    monkeypatch.setattr(gpus.tempfile, "gettempdir", lambda: str(tmp_path))
    yield install
    forget()


def test_a_run_waits_for_a_free_gpu_and_holds_it(make_event, install, monkeypatch, sandbox):
    install()
    wanting, plain = make_event("wanting"), make_event("plain")
    wanting.competition.problems.update(needs_gpu=True)
    wanting.submit(1)
    workers.register("bubblewrap", 1, abilities=tasks.abilities())
    assert not tasks.work()
    assert "No worker has a GPU" in next(workers.mismatches(Competition.objects.get(slug="wanting")))

    install(3)
    assert "a GPU" in tasks.abilities()
    started = []

    def judge(run, backend):
        backend.start(Program(command=("true",)))
        with gpus.borrowed() as free:
            started.append(
                (run.phase.competition.slug, [each.minor for each in started.pop().gpus], bool(free))
            )

    monkeypatch.setattr(referee, "judge", judge)
    monkeypatch.setattr(sandbox, "start", started.append)
    with gpus.borrowed():
        assert not tasks.work()
    plain.submit(1)
    assert (tasks.work(), tasks.work(), Run.objects.filter(state="queued").count()) == (True, True, 0)
    assert started == [("wanting", [3], False), ("plain", [], True)]


def test_each_gpu_is_lent_once_and_the_operator_can_choose(install, monkeypatch):
    monkeypatch.setenv("PODIUM_GPUS", "0, 2")
    install(0, 1, 2)
    with gpus.borrowed() as first, gpus.borrowed() as second, gpus.borrowed() as third:
        assert (first.minor, second.minor, third) == (0, 2, None)


@pytest.mark.parametrize("given", [(), (Gpu(1, "GPU-a"),)])
def test_a_sandbox_gets_only_its_own_device(given):
    program = Program(command=("true",), gpus=given)
    devices = {
        each for each in arguments.options(program, lambda content: 3, has_cgroup=True) if "nvidia" in each
    }
    assert devices == ({"/dev/nvidia1", *arguments.GPU_CONTROL_DEVICES} if given else set())
    with APIClient("tcp://127.0.0.1:1", version="1.41") as api:
        requests = Docker()._host_config(api, program, {}).get("DeviceRequests", [])
    assert [(each["DeviceIDs"], each["Capabilities"]) for each in requests] == [(["GPU-a"], [["gpu"]])] * len(
        given
    )
