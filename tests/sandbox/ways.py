"""Running one test in each way of confinement."""

import contextlib
import errno
import json
import shutil

import pytest

from course_utils.grading import confining
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem
from tests.support import cold_starts


def problem_with(way):
    if way is Way.CONTAINER:
        return None if shutil.which("podman") else "it needs Podman"
    return local_problem(way)


# The default suite has only the way that this machine picks, and never builds an image.
PICKED = next((way for way in (Way.LANDLOCK, Way.USER) if not problem_with(way)), Way.LANDLOCK)


def case(way):
    problem = problem_with(way)
    marks = [pytest.mark.skipif(bool(problem), reason=f"{way}: {problem}")]
    if way is not PICKED:
        marks.append(pytest.mark.ways)
    return pytest.param(way, marks=marks, id=way.name.lower())


def without_landlock(folder):
    """The option that makes Landlock's calls fail in a container, as on an old kernel."""
    calls = ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]
    missing = {"names": calls, "action": "SCMP_ACT_ERRNO", "errnoRet": errno.ENOSYS}
    profile = folder / "seccomp.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [missing]}))
    return f"--security-opt=seccomp={profile}"


@contextlib.contextmanager
def only(*ways):
    """Even trusted code is run in these ways."""
    starts = contextlib.nullcontext() if Way.LANDLOCK in ways else cold_starts()
    with starts, pytest.MonkeyPatch.context() as patch:
        patch.setattr(confining, "SAFE_WAYS", ways)
        patch.setattr(confining, "TRUSTED_WAYS", ways)
        yield
