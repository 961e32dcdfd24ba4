"""The seccomp filter, for what Landlock and file modes do not cover, or not on every kernel."""

import errno
import fcntl
import itertools
import os
import socket

import pyseccomp as seccomp

from course_utils.sandbox.limits import KILLING_SIGNALS

# Sockets, leaving the process group that we kill, reaching other processes, and memory that no
# limit counts.
REFUSED = """
    socket connect bind io_uring_setup setsid setpgid unshare setns ptrace process_vm_readv
    process_vm_writev pidfd_getfd setpriority sched_setscheduler sched_setattr ioprio_set keyctl
    add_key request_key shmget shmat msgget msgsnd msgrcv msgctl semget semop semctl shmctl mq_open
    mq_unlink memfd_create truncate fallocate inotify_add_watch perf_event_open
"""
# Landlock lets a process change any file's metadata, and a user could open its own files to others.
# These calls report success and do nothing, so that `shutil.copy` still works.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr umask
"""
# fchmodat2, setxattrat, removexattrat and file_setattr, which older libseccomp cannot name.
IGNORED_NUMBERS = (452, 463, 466, 469)
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
# Commands that have Linux send a signal when something happens to a file.
F_SETOWN_EX, FIOSETOWN, SIOCSPGRP = 15, 0x8901, 0x8902
SIGNALS_BY_FILE = {
    "fcntl": (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETSIG, fcntl.F_SETLEASE, fcntl.F_NOTIFY),
    "ioctl": (FIOSETOWN, SIOCSPGRP),
}
PR_SET_DUMPABLE = 4
REFUSE = seccomp.ERRNO(errno.EPERM)


class SystemCalls:
    def __init__(self) -> None:
        self._rules = rules = seccomp.SyscallFilter(seccomp.ALLOW)
        for name in REFUSED.split():
            rules.add_rule(REFUSE, name)
        for name, commands in SIGNALS_BY_FILE.items():
            for command in commands:
                rules.add_rule(REFUSE, name, _int_is(1, command))
        for call in [*IGNORED.split(), *IGNORED_NUMBERS]:
            rules.add_rule(seccomp.ERRNO(0), call)
        for name in ("prlimit64", "sched_setaffinity"):
            rules.add_rule(REFUSE, name, seccomp.Arg(0, seccomp.NE, 0))
        # This would hide its open files from the grader.
        rules.add_rule(REFUSE, "prctl", _int_is(0, PR_SET_DUMPABLE))
        # asyncio needs a stream pair. A datagram pair could send to any socket by name.
        datagram = seccomp.Arg(1, seccomp.MASKED_EQ, socket.SOCK_DGRAM, socket.SOCK_DGRAM)
        rules.add_rule(REFUSE, "socketpair", datagram)
        # Before ABI 3, Landlock lets a read-only open truncate a file.
        for name, position in [("open", 1), ("openat", 2)]:
            flags = os.O_ACCMODE | os.O_TRUNC
            rules.add_rule(
                REFUSE, name, seccomp.Arg(position, seccomp.MASKED_EQ, flags, os.O_TRUNC)
            )
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "openat2")

    def restrict(self, signals_stay_inside: bool) -> None:
        """Filter the calls of this process, and of all that it starts, for good."""
        if signals_stay_inside:
            self._expose_self_killing()
        else:
            for name in SIGNALS.split():
                self._rules.add_rule(REFUSE, name)
        self._rules.load()

    def _expose_self_killing(self) -> None:
        """Code that would kill its own kernel dies of SIGSYS, so that the machine is not blamed."""
        kernel, crash = os.getpid(), seccomp.KILL_PROCESS
        for target, number in itertools.product((kernel, -kernel, 0, -1), KILLING_SIGNALS):
            self._rules.add_rule(crash, "kill", _int_is(0, target), _int_is(1, number))
        for number in KILLING_SIGNALS:
            self._rules.add_rule(crash, "tgkill", _int_is(0, kernel), _int_is(2, number))


def _int_is(position: int, value: int) -> seccomp.Arg:
    """Linux ignores the upper half of an `int` argument, so a filter must too."""
    lower_half = 0xFFFFFFFF
    return seccomp.Arg(position, seccomp.MASKED_EQ, lower_half, value & lower_half)
