"""Where Landlock cannot keep signals in or stop truncation, seccomp does."""

import subprocess
import sys

import pytest

from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.settings import Way
from tests.sandbox.kernels import OLDEST_LANDLOCK, error_of, fresh_kernel
from tests.sandbox.ways import only
from tests.support import needs_confinement

pytestmark = needs_confinement

# It claims ABI 6, and rejects the scopes that came with it.
RHEL_9 = """
from py_landlock import landlock
real_create_ruleset = landlock.create_ruleset

def create_ruleset(attributes):
    if attributes.scoped:
        attributes.scoped = 1 << 60  # Which this Linux rejects in the same way.
    return real_create_ruleset(attributes)

landlock.get_abi_version, landlock.create_ruleset = lambda: 6, create_ruleset
"""
SETUP = """
import ctypes, fcntl, os, socket, struct
near, far = socket.socketpair()
open("mine", "w").close()

def wide_fcntl(command, argument):
    libc = ctypes.CDLL(None, use_errno=True)
    number = {"x86_64": 72, "aarch64": 25}[os.uname().machine]
    if libc.syscall(number, near.fileno(), ctypes.c_long(command + 2**32), argument):
        raise OSError(ctypes.get_errno(), "refused")
"""
ATTEMPTS = [
    "open(private)",
    "os.truncate(private, 0)",
    "os.open(private, os.O_RDONLY | os.O_TRUNC)",
    "socket.socket()",
    "os.kill(bystander, 15)",
    "fcntl.fcntl(near, fcntl.F_SETOWN, bystander)",
    "wide_fcntl(fcntl.F_SETOWN, bystander)",
    "fcntl.fcntl(near, 15, struct.pack('ii', 1, bystander))",  # F_SETOWN_EX
    "fcntl.fcntl(near, fcntl.F_SETSIG, 9)",
    "fcntl.ioctl(near, 0x8901, struct.pack('i', bystander))",  # FIOSETOWN
    "fcntl.ioctl(near, 0x8902, struct.pack('i', bystander))",  # SIOCSPGRP
    "fcntl.fcntl(open('mine'), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    "fcntl.fcntl(os.open('.', 0), fcntl.F_NOTIFY, fcntl.DN_CREATE)",
]


@pytest.mark.parametrize("machine", [OLDEST_LANDLOCK, RHEL_9], ids=["oldest", "rhel-9"])
def test_the_rules_hold_where_landlock_cannot_keep_signals_in(course, pretend, machine):
    pretend(machine)
    course.gradebook.write_text("marks")
    idle = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        only(Way.LANDLOCK),
        open_sandbox(course) as sandbox,
        fresh_kernel(sandbox) as kernel,
        subprocess.Popen(idle, stdin=subprocess.PIPE) as bystander,
    ):
        names = f"private, bystander = '{course.gradebook}', {bystander.pid}"
        assert error_of(kernel, f"{names}\n{SETUP}") is None
        errors = {attempt: error_of(kernel, attempt) for attempt in ATTEMPTS}
        assert errors == dict.fromkeys(ATTEMPTS, "PermissionError")
        wake = "fcntl.fcntl(near, fcntl.F_SETFL, os.O_ASYNC); far.send(b'.')"
        assert error_of(kernel, wake) is None
        assert bystander.poll() is None
    assert course.gradebook.read_text() == "marks"
