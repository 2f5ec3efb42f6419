"""The Docker backend."""

import json
import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from docker import APIClient
from docker.errors import APIError
from docker.types import DeviceRequest, LogConfig, Ulimit

from sandboxing import owners, runtime, syscalls
from sandboxing.cgroup import CPU_PERIOD_MICROSECONDS
from sandboxing.contract import MB, Process, Program, Sandbox, max_wall_seconds
from sandboxing.docker import foreign_images, image, volumes
from sandboxing.docker.engine import connect, engine_errors
from sandboxing.docker.process import DockerProcess
from sandboxing.files import walk

HOST, OWNER, EXPIRES = "podium.host", "podium.owner", "podium.expires"
WARDEN_MEMORY_MB = 32
WARDEN_THREADS = 7
OVERHEAD_BYTES_PER_FILE = 8192  # memory for its last page and the kernel's metadata
# Needed to start a program as nobody, kill it, read its outputs, and see how its children died.
WARDEN_CAPABILITIES = ["SETUID", "SETGID", "KILL", "DAC_OVERRIDE", "SYS_PTRACE"]
# A runtime such as gVisor's has a kernel of its own, whose threads and memory the engine counts too.
RUNTIME_MEMORY_MB = 128
RUNTIME_THREADS = 512
OVERDUE_SECONDS = 300


@dataclass(frozen=True)
class Docker(Sandbox):
    """A container for each program."""

    name = "docker"
    runs_images = True

    runtime: str = field(default_factory=lambda: os.environ.get("PODIUM_DOCKER_RUNTIME", ""))

    def start(self, program: Program) -> Process:
        api = _api()
        contents = image.Contents.of_image(api)
        libraries = () if program.image else runtime.libraries(program.libraries)
        groups = [contents.group(library) for library in libraries]
        own = (f"{runtime.LIBRARIES}/{library.name}" for library in libraries)
        paths = {"PATH": runtime.PATH, "PYTHONPATH": runtime.python_path(program, *own)}
        with engine_errors():
            given = foreign_images.environment(api, program.image) if program.image else {}
            container = self._create(api, program)
        resolved = replace(
            program,
            command=tuple(
                runtime.command(program, "python3" if program.image else str(runtime.interpreter()))
            ),
            environment=paths | given | runtime.environment(program, runtime.SCRATCH),
        )
        return DockerProcess(api, container, resolved, groups)

    def image_id(self, name: str) -> str:
        return foreign_images.image_id(_api(), name)

    def has_image(self, name: str) -> bool:
        with engine_errors(), suppress(APIError):
            return bool(_api().inspect_image(name))
        return False

    def _create(self, api: APIClient, program: Program) -> str:
        binds = {target: volumes.of_folder(api, source) for target, source in program.mounts.items()}
        python, root = [str(runtime.interpreter())], ""
        if program.image:
            python, root = foreign_images.python_command(), foreign_images.OWN_ROOT
            binds[root] = volumes.of_own_image(api)
        expires = time.time() + max_wall_seconds(program.limits.wall_seconds) + OVERDUE_SECONDS
        container = api.create_container(
            program.image or image.name(),
            ["-S", "-m", "sandboxing.docker.warden"],
            entrypoint=python,
            user="0",
            environment=foreign_images.WARDEN_ENVIRONMENT if program.image else None,
            healthcheck={"test": ["NONE"]},
            working_dir=root + image.WARDEN,
            hostname=runtime.HOSTNAME,
            stdin_open=True,  # and closed with our connection, however this process ends
            use_config_proxy=False,
            labels={HOST: _host(), OWNER: str(os.getpid()), EXPIRES: str(int(expires))},
            host_config=self._host_config(api, program, binds),
        )
        return str(container["Id"])

    def _host_config(self, api: APIClient, program: Program, binds: dict[str, str]) -> Any:
        limits = program.limits
        memory_mb = limits.memory_mb + WARDEN_MEMORY_MB + (RUNTIME_MEMORY_MB if self.runtime else 0)
        # The warden holds each of the program's files as a message, as text, and on its disk.
        memory = memory_mb * MB + 5 * sum(map(len, program.files.values()))
        mounted = (path for folder in program.folders.values() for _, path in walk(folder))
        memory += sum(path.stat().st_size + OVERHEAD_BYTES_PER_FILE for path in mounted)
        disks = {folder: f"exec,mode=1777,size={size}m" for folder, size in runtime.disks(program).items()}
        ulimits = {"core": 0, "msgqueue": 0, "nofile": runtime.OPEN_FILES}
        gpus = [gpu.uuid for gpu in program.gpus]
        return api.create_host_config(
            device_requests=[DeviceRequest(device_ids=gpus, capabilities=[["gpu"]])] if gpus else None,
            runtime=self.runtime or None,
            network_mode="none",
            # The engine writes /etc/hosts and /etc/resolv.conf, and would copy the host's settings.
            extra_hosts={runtime.HOSTNAME: "127.0.0.1"},
            dns=["127.0.0.1"],
            dns_search=["."],
            dns_opt=["attempts:1"],
            ipc_mode="none",
            read_only=True,
            binds=[f"{volume}:{target}:ro,nocopy" for target, volume in binds.items()],
            tmpfs=dict.fromkeys([runtime.HOME, *program.folders], "exec,mode=755") | disks,
            init=False,
            cap_drop=["ALL"],
            cap_add=WARDEN_CAPABILITIES,
            security_opt=["no-new-privileges", f"seccomp={_seccomp_profile()}"],
            mem_limit=memory,
            memswap_limit=memory,
            cpu_period=CPU_PERIOD_MICROSECONDS,
            cpu_quota=limits.cpus * CPU_PERIOD_MICROSECONDS,
            pids_limit=limits.processes + WARDEN_THREADS + (RUNTIME_THREADS if self.runtime else 0),
            ulimits=[Ulimit(name=name, soft=value, hard=value) for name, value in ulimits.items()],
            log_config=LogConfig(type="none"),
        )

    def remarks(self) -> list[str]:
        with engine_errors():
            engine = _api().info()
        runtime_name = self.runtime or engine["DefaultRuntime"]
        return [f"Docker {engine['ServerVersion']} runs the image {image.name()} with {runtime_name}."]

    def holdings(self, owner: int) -> list[str]:
        return [each["Id"] for each in _containers(f"{HOST}={_host()}", f"{OWNER}={owner}")]

    def reap(self) -> None:
        for container in _containers(OWNER):
            labels = container["Labels"]
            is_orphan = labels[HOST] == _host() and not owners.is_alive(int(labels[OWNER]))
            if is_orphan or time.time() > int(labels[EXPIRES]):
                with engine_errors(), suppress(APIError):  # another worker may be removing it too
                    _api().remove_container(container["Id"], v=True, force=True)


def _api() -> APIClient:
    return _connection(os.getpid(), os.environ.get("DOCKER_HOST"))


@cache
def _connection(pid: int, address: str | None) -> APIClient:
    """Return a client, cached by process id: a forked worker must not share its parent's sockets."""
    return connect()


def _containers(*labels: str) -> list[dict[str, Any]]:
    with engine_errors():
        return list(_api().containers(all=True, filters={"label": list(labels)}))


def _host() -> str:
    return f"{socket.gethostname()}/{owners.namespace()}"


@cache
def _seccomp_profile() -> str:
    rules: list[dict[str, Any]] = [{"names": syscalls.ALLOWED, "action": "SCMP_ACT_ALLOW"}]
    for call in (*syscalls.CONDITIONAL, syscalls.INSTALL_FILTER):
        masked = {"op": "SCMP_CMP_MASKED_EQ", "value": call.mask, "valueTwo": call.value}
        comparison = {"index": call.argument, **masked}
        rules.append({"names": [call.name], "action": "SCMP_ACT_ALLOW", "args": [comparison]})
    # With no tracer, TRACE fails with ENOSYS, on which libc falls back from clone3. Given ERRNO, older
    # engines and gVisor fail with EPERM, whatever the profile asks for.
    return json.dumps({"defaultAction": "SCMP_ACT_TRACE", "syscalls": rules})
