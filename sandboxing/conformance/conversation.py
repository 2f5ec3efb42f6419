"""Programs start, talk and end as the contract says, however badly they behave."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sandboxing.channel import Channel, ChannelClosed, MessageTooLarge
from sandboxing.conformance.case import (
    Breach,
    Protection,
    await_ready,
    case,
    expect,
    finished,
    probe,
    python,
    soon,
)
from sandboxing.contract import Program, Sandbox

ECHO = "while data := os.read(0, 65536):\n    sys.stdout.buffer.write(data)\n    sys.stdout.flush()"


@contextmanager
def _raising(error: type[Exception], breach: str) -> Iterator[None]:
    try:
        yield
    except error:
        return
    except (ChannelClosed, MessageTooLarge, TimeoutError):
        pass
    raise Breach(breach)


@case(Protection.RUNTIME, essential=True)
def a_conversation_carries_every_byte(sandbox: Sandbox) -> None:
    with sandbox.start(python(ECHO)) as process:
        channel = Channel(process)
        for body in (b"", bytes(range(256)), b"\r\n\x04\x1b" * 10_000):
            reply = None
            with suppress(ChannelClosed):
                channel.send(b"M", body, soon())
                reply = channel.receive(len(body), soon())
            expect(reply == (b"M", body), "A message did not come back as it was sent.")


@case(Protection.RUNTIME)
def a_command_gives_its_output_log_and_code(sandbox: Sandbox) -> None:
    exited, output = sandbox.run(Program(command=("sh", "-c", "echo out; echo log > /dev/stderr; exit 3")))
    seen = (output, exited.log, exited.code, exited.limit)
    expect(seen == (b"out\n", "log\n", 3, None), f"The command's end was reported as {seen}.")


@case(Protection.RUNTIME)
def a_signal_is_reported_as_128_plus_its_number(sandbox: Sandbox) -> None:
    exited, _ = sandbox.run(python("os.kill(os.getpid(), signal.SIGKILL)"))
    breach = f"SIGKILL was reported as {exited.limit or exited.code}."
    expect((exited.code, exited.limit) == (137, None), breach)


@case(Protection.RUNTIME)
def files_and_variables_arrive(sandbox: Sandbox) -> None:
    source = "found = [open('a b/ñ.txt').read(), os.environ.get('GIVEN')]"
    found = probe(sandbox, source, files={"a b/ñ.txt": b"text"}, environment={"GIVEN": "-x $y"})
    expect(found == ["text", "-x $y"], f"The program got {found}.")


@case(Protection.RUNTIME, essential=True)
def threads_children_and_the_scratch_folder_work(sandbox: Sandbox) -> None:
    source = """
        import concurrent.futures, multiprocessing, tempfile
        with tempfile.TemporaryFile(), multiprocessing.get_context("fork").Pool(2) as children:
            found = children.map(abs, [-1]) + list(concurrent.futures.ThreadPoolExecutor().map(abs, [-2]))
    """
    expect(probe(sandbox, source) == [1, 2], "Ordinary concurrent code did not work.")


@case(Protection.RUNTIME)
def an_allowed_library_imports(sandbox: Sandbox) -> None:
    program = python("import numpy; print(numpy.ones(3).sum())", libraries=("numpy",))
    expect(finished(sandbox, program)[1] == b"3.0\n", "numpy did not work.")


@case(Protection.SECRETS)
def a_stopped_programs_streams_do_not_lead_to_the_next(sandbox: Sandbox) -> None:
    stopped = sandbox.start(python(ECHO))
    stopped.stop()
    with sandbox.start(python(ECHO)):
        try:
            with suppress(BrokenPipeError):
                stopped.write(b"private", soon())
            received: object = stopped.read(soon(2))
        except (OSError, ValueError) as error:
            received = error
    expect(received == b"", f"Talking to a stopped program gave {received!r}.")


@case(Protection.OUTPUT)
def a_huge_message_is_refused_unread(sandbox: Sandbox) -> None:
    program = python(r"os.write(1, b'\xff\xff\xff\xffM'); time.sleep(2)")
    with sandbox.start(program) as process, _raising(MessageTooLarge, "A message of 4 GB was not refused."):
        Channel(process).receive(1024, soon())


@case(Protection.TIME)
def a_half_written_message_times_out_and_can_be_resumed(sandbox: Sandbox) -> None:
    source = r"os.write(1, b'!'); os.read(0, 1); os.write(1, b'\0\0\0\4Mab'); "
    source += "os.read(0, 1); os.write(1, b'cd')"
    with sandbox.start(python(source)) as process:
        await_ready(process)
        process.write(b"!", soon())
        channel = Channel(process)
        with _raising(TimeoutError, "Half a message did not time out."):
            channel.receive(4, soon(0.3))
        process.write(b"!", soon())
        expect(channel.receive(4, soon()) == (b"M", b"abcd"), "The rest of a message was lost.")


@case(Protection.TIME)
def dying_in_mid_message_closes_the_channel(sandbox: Sandbox) -> None:
    with sandbox.start(python(r"os.write(1, b'\0\0\0\4Mab'); sys.exit(5)")) as process:
        with _raising(ChannelClosed, "The end of the program was not noticed."):
            Channel(process).receive(4, soon())
        expect(process.stop(grace_seconds=10).code == 5, "The exit code was lost.")


@case(Protection.TIME)
def a_program_that_never_reads_cannot_block_the_referee(sandbox: Sandbox) -> None:
    with sandbox.start(python("os.write(1, b'!'); time.sleep(6)")) as process:
        await_ready(process)
        started = time.monotonic()
        with suppress(TimeoutError, BrokenPipeError):
            process.write(bytes(2 << 20), soon(0.2))
        process.stop()
        expect(time.monotonic() - started < 4, "Writing to it, or stopping it, waited for it to end.")
