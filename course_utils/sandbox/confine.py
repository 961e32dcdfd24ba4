"""Locking a process in, with Landlock, seccomp and resource limits. Linux only."""

import ctypes
import errno
import os
import resource
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
import pyseccomp as seccomp
from py_landlock import AccessFs, Landlock, get_abi_version

from course_utils.files import PACKAGE
from course_utils.sandbox.limits import MEGABYTE, Limits

SYSTEM = """
    /bin /lib /lib64 /usr /nix/store /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
READ = AccessFs.READ_FILE | AccessFs.EXECUTE
DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV

# What Landlock does not cover, or covers only on recent kernels: sockets, leaving the process
# group that we kill, reaching other processes, and memory that no limit counts.
REFUSED = """
    socket connect bind io_uring_setup setsid setpgid unshare setns ptrace process_vm_readv
    process_vm_writev pidfd_getfd setpriority sched_setscheduler sched_setattr ioprio_set keyctl
    add_key request_key shmget shmat msgget msgsnd msgrcv msgctl semget semop semctl shmctl mq_open
    mq_unlink memfd_create truncate fallocate inotify_add_watch
"""
# Landlock lets a process change any file's metadata. These calls report success and do nothing,
# so that `shutil.copy` still works.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
# fchmodat2, setxattrat, removexattrat and file_setattr, which older libseccomp cannot name.
IGNORED_NUMBERS = (452, 463, 466, 469)
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"


class Confinement:
    """Rules worked out once, for every kernel of a run to apply to itself."""

    def __init__(self, private: list[str], must_not_open: list[str]) -> None:
        self.must_not_open = must_not_open
        libraries = [Path(entry).resolve() for entry in sys.path]
        hidden = {Path(path).resolve() for path in private}
        hidden |= {PACKAGE, *(library / PACKAGE.name for library in libraries)}
        # A checkout is on sys.path too, but only the package in it is of use to a student.
        self.libraries = [path for path in libraries if _is_library(path, hidden)]
        roots = [*map(Path, [*SYSTEM.split(), sys.prefix, sys.base_prefix]), *self.libraries]
        hidden = {path for path in hidden if path.exists()}
        self.readable = {path for root in roots for path in _avoiding(root.resolve(), hidden)}
        self.readable |= {PACKAGE / "lab", PACKAGE / "__init__.py"}
        self.system_calls = _system_call_filter(get_abi_version())

    def apply(self, scratch: Path, limits: Limits) -> None:
        """Confine this process for good, and prove it. No other thread may be running."""
        memory = psutil.Process().memory_info().vms + limits.memory_mb * MEGABYTE
        for kind, most in [
            (resource.RLIMIT_AS, memory),
            (resource.RLIMIT_FSIZE, limits.files_mb * MEGABYTE + 1),
            (resource.RLIMIT_NOFILE, 128),
            (resource.RLIMIT_CORE, 0),
        ]:
            _, hard = resource.getrlimit(kind)
            most = most if hard == resource.RLIM_INFINITY else min(most, hard)
            resource.setrlimit(kind, (most, most))

        rules = Landlock(strict=False)
        for path in self.readable:
            rules.add_path_rule(path, access=READ | AccessFs.READ_DIR if path.is_dir() else READ)
        rules.add_path_rule(*filter(Path.is_dir, self.libraries), access=AccessFs.READ_DIR)
        rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        rules.add_path_rule(scratch, access=~DEVICES)
        rules.apply()
        _drop_capabilities()
        self.system_calls.load()
        self._prove(scratch)

    def _prove(self, scratch: Path) -> None:
        attempts = [(path, os.O_RDONLY) for path in self.must_not_open]
        attempts.append((str(scratch.parent / "outside"), os.O_WRONLY | os.O_CREAT))
        for path, flags in attempts:
            try:
                os.close(os.open(path, flags))
            except (PermissionError, FileNotFoundError):
                continue
            raise RuntimeError(f"a confined kernel could still open {path}")


def _is_library(path: Path, hidden: set[Path]) -> bool:
    installed = path.name in ("site-packages", "dist-packages")
    return installed or not any(
        private.is_relative_to(path) for private in hidden if private.exists()
    )


def _avoiding(root: Path, hidden: set[Path]) -> Iterator[Path]:
    """Paths that cover `root` but nothing hidden inside it. Landlock can allow, but not deny."""
    if root in hidden or root.is_symlink() or not os.access(root, os.R_OK):
        return
    if any(path.is_relative_to(root) for path in hidden):
        for child in root.iterdir():
            yield from _avoiding(child, hidden)
    else:
        yield root


def _system_call_filter(abi: int) -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse = seccomp.ERRNO(errno.EPERM)
    # From ABI 6, Landlock itself keeps signals inside, and a process may stop its own children.
    for name in (REFUSED + (SIGNALS if abi < 6 else "")).split():
        rules.add_rule(refuse, name)
    for call in [*IGNORED.split(), *IGNORED_NUMBERS]:
        rules.add_rule(seccomp.ERRNO(0), call)
    for name in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(refuse, name, seccomp.Arg(0, seccomp.NE, 0))
    # asyncio needs a stream pair. A datagram pair could send to any socket by name.
    datagram = seccomp.Arg(1, seccomp.MASKED_EQ, socket.SOCK_DGRAM, socket.SOCK_DGRAM)
    rules.add_rule(refuse, "socketpair", datagram)
    # Before ABI 3, Landlock lets a read-only open truncate a file.
    for name, position in [("open", 1), ("openat", 2)]:
        truncating = seccomp.Arg(position, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_TRUNC)
        rules.add_rule(refuse, name, truncating)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "openat2")
    return rules


def _drop_capabilities() -> None:
    """Leave root only its right to ignore file modes, which Landlock overrules anyway."""
    version_3, dac_override = 0x20080522, 1 << 1
    header = (ctypes.c_uint32 * 2)(version_3, 0)
    sets = (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None, use_errno=True)
    libc.capget(header, sets)
    kept = sets[1] & dac_override
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "could not drop capabilities")
