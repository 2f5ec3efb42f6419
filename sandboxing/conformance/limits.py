"""Each limit holds for a program and its children together, and the verdict names it."""

from sandboxing.conformance.case import Breach, Protection, case, expect, finished, probe, python, stopped_by
from sandboxing.contract import MB, Limit, Limits, Sandbox

HOLD = "time.sleep(2)"  # long enough for the meter to sample, but still ends if there is no meter


@case(Protection.MEMORY, essential=True)
def memory_of_one_process(sandbox: Sandbox) -> None:
    stopped_by(Limit.MEMORY, sandbox, f"hoard = b'x' * (200 << 20); {HOLD}", memory_mb=64)


@case(Protection.MEMORY)
def memory_spread_over_children(sandbox: Sandbox) -> None:
    source = f"for _ in range(3): os.fork()\nhoard = os.urandom(1) * (30 << 20); {HOLD}"
    stopped_by(Limit.MEMORY, sandbox, source, memory_mb=100)


@case(Protection.MEMORY)
def memory_in_a_shared_mapping(sandbox: Sandbox) -> None:
    source = f"""
        import mmap
        hoard = mmap.mmap(-1, 200 << 20)
        for _ in range(200):
            hoard.write(b"x" * 2**20)
        {HOLD}
    """
    stopped_by(Limit.MEMORY, sandbox, source, memory_mb=64)


@case(Protection.MEMORY)
def memory_of_a_process_that_hides(sandbox: Sandbox) -> None:
    """The process makes its /proc files unreadable, and empties them by ending its first thread."""
    source = f"""
        import ctypes, threading
        def hoard():
            time.sleep(0.2)
            hoard = b"x" * (200 << 20)
            {HOLD}
            os._exit(0)
        threading.Thread(target=hoard).start()
        ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)
        ctypes.CDLL(None).pthread_exit(None)
    """
    stopped_by(Limit.MEMORY, sandbox, source, memory_mb=64)


@case(Protection.MEMORY)
def peak_memory_is_measured_and_untouched_address_space_is_free(sandbox: Sandbox) -> None:
    source = """
        import mmap
        reserved = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)
        used = b"x" * (80 << 20)
        time.sleep(0.5)
    """
    exited, _ = finished(sandbox, python(source, limits=Limits(memory_mb=200)))
    expect(80 <= exited.peak_memory_mb <= 140, f"80 MB were measured as {exited.peak_memory_mb:.0f}.")


@case(Protection.MEMORY)
def memory_is_counted_once_however_it_is_shared(sandbox: Sandbox) -> None:
    source = """
        import mmap, subprocess, tempfile
        file = tempfile.TemporaryFile()
        file.truncate(50 << 20)
        mapped = mmap.mmap(file.fileno(), 0)
        for _ in range(50):
            mapped.write(b"x" * 2**20)
        held = b"x" * (60 << 20)
        for _ in range(20):
            subprocess.run(["sleep", "0.01"])
    """
    exited, _ = sandbox.run(python(source, limits=Limits(memory_mb=150)))
    expect((exited.code, exited.limit) == (0, None), f"110 MB of an allowed 150 ended it: {exited.limit}.")
    expect(exited.peak_memory_mb >= 100, f"110 MB were measured as {exited.peak_memory_mb:.0f}.")


@case(Protection.PROCESSES, essential=True)
def many_processes(sandbox: Sandbox) -> None:
    source = f"""
        for _ in range(60):
            try:
                if not os.fork():
                    break
            except OSError:
                break
        {HOLD}
    """
    stopped_by(Limit.PROCESSES, sandbox, source, processes=8)


@case(Protection.PROCESSES)
def many_threads(sandbox: Sandbox) -> None:
    source = f"""
        import threading
        try:
            for _ in range(60):
                threading.Thread(target=time.sleep, args=(2,)).start()
        finally:
            {HOLD}
    """
    stopped_by(Limit.PROCESSES, sandbox, source, processes=8)


@case(Protection.CPU)
def cpu_time_of_children_counts(sandbox: Sandbox) -> None:
    source = "if os.fork():\n    os.wait()\nelse:\n    while time.process_time() < 1.5: pass"
    stopped_by(Limit.CPU, sandbox, source, cpu_seconds=0.5)


@case(Protection.CPU)
def cpu_time_is_measured_apart_from_the_clock(sandbox: Sandbox) -> None:
    exited, _ = finished(sandbox, python("while time.process_time() < 0.5: pass\ntime.sleep(1)"))
    expect(0.45 <= exited.cpu_seconds <= 1.2, f"0.5 s of CPU were measured as {exited.cpu_seconds:.2f}.")


@case(Protection.CPU)
def gets_no_more_cpus_than_allowed(sandbox: Sandbox) -> None:
    """Many children, each in a session of its own, would win a second CPU even on a busy host."""
    source = """
        started = time.monotonic()
        for _ in range(24):
            if not os.fork():
                os.setsid()
                try:
                    os.sched_setaffinity(0, range(os.cpu_count()))
                except OSError:
                    pass
                while time.monotonic() < started + 2: pass
                os._exit(0)
        used = sum(usage.ru_utime + usage.ru_stime for usage in (os.wait3(0)[2] for _ in range(24)))
        found = used / (time.monotonic() - started)
    """
    cpus = probe(sandbox, source, limits=Limits(cpus=1))
    expect(cpus and cpus <= 1.15, f"Allowed one CPU, it used {cpus}.")


@case(Protection.DISK, essential=True)
def filling_the_disk(sandbox: Sandbox) -> None:
    source = """
        for number in range(32):
            with open(f"{os.environ['TMPDIR']}/{number}", "wb") as file:
                file.write(b"x" * 2**20)
            os.write(1, b".")
    """
    _, written = stopped_by(Limit.DISK, sandbox, source, disk_mb=8)
    expect(len(written) <= 8, f"It wrote {len(written)} MB to a disk of 8.")


@case(Protection.DISK)
def filling_shared_memory(sandbox: Sandbox) -> None:
    source = f"""
        import tempfile
        with tempfile.TemporaryFile(dir="/dev/shm", buffering=0) as file:
            try:
                for _ in range(64):
                    file.write(b"x" * 2**20)
            finally:
                {HOLD}
    """
    stopped_by(Limit.DISK, sandbox, source, disk_mb=8)


@case(Protection.OUTPUT, essential=True)
def flooding_standard_output(sandbox: Sandbox) -> None:
    _, output = stopped_by(Limit.OUTPUT, sandbox, "for _ in range(512): print('x' * 2**16)", output_mb=1)
    expect(len(output) < 4 * MB, f"{len(output):,} bytes got through a limit of 1 MB.")


@case(Protection.OUTPUT)
def flooding_standard_error(sandbox: Sandbox) -> None:
    source = "print('first', file=sys.stderr)\nfor _ in range(512): print('x' * 2**16, file=sys.stderr)"
    exited, _ = stopped_by(Limit.OUTPUT, sandbox, source, output_mb=1)
    expect(exited.log.startswith("first") and len(exited.log) < 100_000, "The log was not cut short.")


def _ends_on_time(sandbox: Sandbox, preparation: str) -> None:
    for allowed in (0.5, 5):  # on a busy host, the first may end before the program is prepared
        max_beats = int(10 * allowed) + 20
        source = f"{preparation}\nfor _ in range({max_beats}):\n    os.write(1, b'.')\n    time.sleep(0.1)"
        _, beats = stopped_by(Limit.TIME, sandbox, source, wall_seconds=allowed)
        expect(len(beats) < max_beats, f"It ran for {max_beats / 10} s of an allowed {allowed}.")
        if beats:
            return
    raise Breach("The probe did not start.")


@case(Protection.TIME, essential=True)
def ignoring_sigterm(sandbox: Sandbox) -> None:
    _ends_on_time(sandbox, "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())")


@case(Protection.TIME)
def a_faked_clock(sandbox: Sandbox) -> None:
    fake = """
for name in ("time", "monotonic", "perf_counter", "process_time"):
    setattr(time, name, lambda: 0.0)
signal.alarm(0)
os.environ["TZ"] = "UTC+12"
time.tzset()"""
    _ends_on_time(sandbox, fake)


@case(Protection.TIME)
def closing_its_streams(sandbox: Sandbox) -> None:
    source = "os.write(1, b'!'); os.closerange(0, 3); time.sleep(4)"
    expect(stopped_by(Limit.TIME, sandbox, source, wall_seconds=2)[1], "The probe did not start.")
