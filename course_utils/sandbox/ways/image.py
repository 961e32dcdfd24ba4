"""The image of the container: Python, the libraries and what a kernel needs of this package."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from course_utils.files import PACKAGE, digest, files_in, write_whole
from course_utils.sandbox.interface import Unavailable

ENGINES = ("podman", "docker")
BASE_IMAGE = "COURSE_BASE_IMAGE"
# The libraries come first, so that a new version of this package does not install them again.
# Kernels that are separate users could otherwise leave files in the common folders.
RECIPE = """\
FROM {base}
COPY requirements.txt /opt/
RUN python3 -m venv /opt/python && /opt/python/bin/pip install --no-cache-dir 'uv>=0.8,<1'
RUN /opt/python/bin/uv pip install --python /opt/python --no-cache --compile-bytecode \\
    -r /opt/requirements.txt && /opt/python/bin/python -c 'import matplotlib.font_manager'
COPY course_utils /opt/course/course_utils
RUN /opt/python/bin/python -m compileall -q /opt/course && chmod -R a+rX /opt/course
ENV PYTHONPATH=/opt/course
ENTRYPOINT chmod o-rw /tmp /var/tmp /run/lock /dev/shm /dev/mqueue; \\
    exec /opt/python/bin/python -P -m course_utils.sandbox.ways.container_main
"""


def find_engine() -> str:
    installed = [path for name in ENGINES if (path := shutil.which(name))]
    for engine in installed:
        if _succeeds(engine, "version"):
            return engine
    if installed:
        names = " or ".join(Path(engine).stem for engine in installed)
        raise Unavailable(f"{names} is installed, but is not running or is closed to you")
    raise Unavailable("neither Docker nor Podman is installed")


def ensure_image(engine: str, libraries: Iterable[str]) -> str:
    """Its name, which changes with all that is in it. It is built if it is not there yet."""
    files = image_files(libraries)
    name = f"localhost/regression-course:{digest(*files, *files.values())}"
    if not _succeeds(engine, "image", "inspect", name):
        with tempfile.TemporaryDirectory() as folder:
            for path, content in files.items():
                write_whole(Path(folder, path), content)
            _build([engine, "build", "--tag", name, folder])
    return name


def image_files(libraries: Iterable[str]) -> dict[str, str | bytes]:
    usual = f"docker.io/library/python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    code = [PACKAGE / "__init__.py", PACKAGE / "files.py"]
    code += [*files_in(PACKAGE / "lab"), *files_in(PACKAGE / "sandbox")]
    return {
        "Dockerfile": RECIPE.format(base=os.environ.get(BASE_IMAGE, usual)),
        "requirements.txt": "\n".join(libraries),
        **{path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in code},
    }


def _build(command: list[str]) -> None:
    print("Building the container for students' code. This is done once.", file=sys.stderr)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as build:
        assert build.stdout
        for line in build.stdout:
            print(" ", line.decode("ascii", "ignore").rstrip(), file=sys.stderr)
    if build.returncode:
        raise Unavailable("its image could not be built, for the reason above")


def _succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True, timeout=120).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
