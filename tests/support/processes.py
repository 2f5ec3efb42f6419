"""Finding the processes that a test has started."""

from contextlib import suppress

import psutil

from tests.support.waiting import until


def status(process):
    try:
        return process.status() if process.is_running() else psutil.STATUS_DEAD
    except psutil.NoSuchProcess:
        return psutil.STATUS_DEAD


def is_alive(process):
    return status(process) not in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)


def is_stopped(process):
    return status(process) == psutil.STATUS_STOPPED


def having(word, processes):
    """Those with the word in their command. A process may end at any moment, and then it has none."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # a zombie too
            if word in process.cmdline():
                found.append(process)
    return found


def stopped_descendant(pid):
    """Waits for one, such as an entry that stops itself with SIGSTOP."""
    return until(lambda: list(filter(is_stopped, psutil.Process(pid).children(recursive=True))))[0]
