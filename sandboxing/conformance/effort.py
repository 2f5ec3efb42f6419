"""A match's clock can tell a program's own time from the time that it waits."""

import time

from sandboxing.conformance.case import Protection, await_ready, case, expect, python, soon
from sandboxing.contract import Process, Sandbox


@case(Protection.TIME)
def working_is_told_from_waiting(sandbox: Sandbox) -> None:
    source = """
while os.write(1, b"!") and os.read(0, 1) == b"w":
    until = time.process_time() + 0.1
    while time.process_time() < until: pass
while True: pass"""
    with sandbox.start(python(source)) as process:
        await_ready(process)
        before = process.effort()
        process.write(b"w", soon())
        process.read(soon())
        time.sleep(0.3)
        used = process.effort().cpu_seconds - before.cpu_seconds
        expect(0.08 < used < 0.2, f"0.1 s of work and 0.3 s of rest counted as {used:.2f} s of work.")
        direct = (process.cpu_seconds() or 0) - before.cpu_seconds
        expect(abs(direct - used) < 0.02, f"`effort` counted {used:.2f} s, but `cpu_seconds` {direct:.2f} s.")
        expect(_wait_until(process, is_busy=False), "A program that waits for input was taken to be busy.")
        process.write(b"s", soon())
        expect(_wait_until(process, is_busy=True), "A program in an endless loop was taken to be asleep.")


def _wait_until(process: Process, *, is_busy: bool) -> bool:
    deadline = soon(3)
    while (seen := process.effort().is_busy) != is_busy and time.monotonic() < deadline:
        time.sleep(0.01)
    return seen == is_busy
