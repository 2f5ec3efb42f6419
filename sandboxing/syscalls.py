"""The system calls that a program may make, in every backend. Any other fails with ENOSYS.

Left out on purpose: namespaces and mounts; ptrace; setting the clock; io_uring, bpf, perf and userfaultfd;
key rings; changing CPU affinity; and memory that belongs to no process (memfd, System V, message queues).
"""

from typing import NamedTuple

_FILES = """
    access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2
    fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat fcntl fdatasync fgetxattr flistxattr
    flock fstat fstatfs fsync ftruncate getcwd getdents getdents64 getxattr ioctl lchown lgetxattr link linkat
    listxattr llistxattr lseek lstat mkdir mkdirat mknod mknodat newfstatat open openat openat2 pipe pipe2
    pread64 preadv preadv2 pwrite64 pwritev pwritev2 read readlink readlinkat readv rename renameat renameat2
    rmdir sendfile splice stat statfs statx symlink symlinkat tee truncate umask unlink unlinkat utime
    utimensat utimes write writev
"""
_MEMORY = "brk get_mempolicy madvise mbind membarrier mincore mmap mprotect mremap msync munmap"
_PROCESSES = """
    arch_prctl execve execveat exit exit_group fork futex futex_waitv get_robust_list getcpu getpgid getpgrp
    getpid getppid getpriority getrandom getrlimit getrusage getsid gettid pidfd_open pidfd_send_signal
    prlimit64 rseq sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam
    sched_getscheduler sched_yield set_robust_list set_tid_address setpgid setpriority setrlimit setsid
    sysinfo uname vfork wait4 waitid
"""
_USERS = """
    capget capset getegid geteuid getgid getgroups getresgid getresuid getuid setgid setgroups setregid
    setresgid setresuid setreuid setuid
"""
_SIGNALS = """
    kill pause restart_syscall rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend
    rt_sigtimedwait sigaltstack signalfd signalfd4 tgkill tkill
"""
_WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl epoll_pwait
    epoll_pwait2 epoll_wait eventfd eventfd2 getitimer gettimeofday nanosleep poll ppoll pselect6 select
    setitimer time timer_create timer_delete timer_getoverrun timer_gettime timer_settime timerfd_create
    timerfd_gettime timerfd_settime times
"""
_SOCKETS = """
    accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmsg sendmsg sendto
    setsockopt shutdown
"""

ALLOWED = tuple(" ".join([_FILES, _MEMORY, _PROCESSES, _USERS, _SIGNALS, _WAITING, _SOCKETS]).split())


class Conditional(NamedTuple):
    """Matches a system call if its argument, after masking, has this value."""

    name: str
    value: int
    mask: int = 0xFFFFFFFF
    argument: int = 0
    non_null_argument: int | None = None  # the index of another argument, which must not be 0


NEW_NAMESPACES = 0x7E020000
NEW_USER_NAMESPACE = Conditional("unshare", 0x10000000)
# Not PR_SET_PDEATHSIG, by which a sandbox dies with its worker.
_PRCTL_OPTIONS = {
    "GET_PDEATHSIG": 2,
    "GET_DUMPABLE": 3,
    "SET_DUMPABLE": 4,
    "GET_KEEPCAPS": 7,
    "SET_KEEPCAPS": 8,
    "SET_NAME": 15,
    "GET_NAME": 16,
    "GET_SECCOMP": 21,
    "CAPBSET_READ": 23,
    "CAPBSET_DROP": 24,
    "GET_SECUREBITS": 27,
    "SET_NO_NEW_PRIVS": 38,
    "GET_NO_NEW_PRIVS": 39,
    "CAP_AMBIENT": 47,
}
_FAMILIES = {"UNIX": 1, "INET": 2, "INET6": 10}  # these stay inside its namespace, as vsock would not

CONDITIONAL = (
    Conditional("clone", 0, NEW_NAMESPACES),  # clone3 hides its flags; libc falls back to this
    *(Conditional("prctl", option) for option in _PRCTL_OPTIONS.values()),
    *(Conditional(name, family) for name in ("socket", "socketpair") for family in _FAMILIES.values()),
)

# See `sandboxing.sigkill`. A call that is added above and can lead to SIGKILL must be added here too.
# A reported call goes ahead even if Docker's profile refuses it, so each must be in ALLOWED.
_SIGKILL, _RLIMIT_CPU, _F_SETSIG = 9, 0, 10
MAY_CAUSE_SIGKILL: tuple[str | Conditional, ...] = (
    *(Conditional(name, _SIGKILL, argument=1) for name in ("kill", "tkill", "pidfd_send_signal")),
    Conditional("tgkill", _SIGKILL, argument=2),
    *(Conditional(name, 128 + _SIGKILL, mask=0xFF) for name in ("exit", "exit_group")),
    Conditional("setrlimit", _RLIMIT_CPU),
    Conditional("prlimit64", _RLIMIT_CPU, argument=1),
    Conditional("fcntl", _F_SETSIG, argument=1),
    "timer_create",
)
REFUSED_BY_SIGKILL_FILTER: tuple[str | Conditional, ...] = (
    Conditional("clone", _SIGKILL, mask=0xFF),  # the signal that a child's exit sends to its parent
    "seccomp",
)
INSTALL_FILTER = Conditional("seccomp", 1)  # for the Docker warden
