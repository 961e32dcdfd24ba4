"""The sandbox in which a course's submissions run, and what it must keep from them."""

import contextlib
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import SECRET_FILE, Course, template
from course_utils.course.labs import Lab
from course_utils.course.settings import CONFIG_FILE
from course_utils.files import PACKAGE
from course_utils.sandbox.interface import KernelFault, Killed, Sandbox
from course_utils.sandbox.settings import Access, Settings, Way
from course_utils.sandbox.ways.choosing import FirstThatWorks, NoWay, open_local

SAFE_WAYS = (Way.LANDLOCK, Way.USER, Way.CONTAINER)
# The course's own code is worth neither a change of file modes nor a container.
TRUSTED_WAYS = (Way.LANDLOCK, Way.UNCONFINED)

SLOW_IMPORT = re.compile(r"^ *(?:from|import) ((?:sklearn|scipy|statsmodels)\b[\w.]*)", re.M)
# What else in a course folder can hold solutions, marks or students' work.
WORKING_FOLDERS = [
    "source",
    ".*",
    "attempts",
    "before-update",
    "demo",
    "exports",
    "reports",
    "tests",
    "work",
]


@contextlib.contextmanager
def open_sandbox(
    course: Course, trusted: bool = False, labs: Iterable[Lab] = ()
) -> Iterator[Sandbox]:
    """Kernels for this course. Only `trusted` code may run where they cannot be confined."""
    ways: tuple[Way, ...] = TRUSTED_WAYS if trusted else SAFE_WAYS
    if course.options.allow_unconfined:
        ways += (Way.UNCONFINED,)
    settings = Settings(
        ways[0], course.limits, _access(course), course.options.fork_kernels, _modules(labs)
    )
    try:
        with contextlib.closing(FirstThatWorks(settings, ways, partial(_open, course))) as sandbox:
            yield sandbox
    except NoWay as problems:
        raise CourseError(
            f"Students' code cannot be confined here ({problems}). Install Docker Desktop or "
            "Podman, and start it. As a last resort, c.Grading.allow_unconfined = True in "
            f"{CONFIG_FILE} runs the code with access to all of your files."
        ) from problems
    except (KernelFault, Killed) as fault:
        raise CourseError(f"Grading stopped, because {fault}.") from fault


def _modules(labs: Iterable[Lab]) -> list[str]:
    """The slow imports in the labs' code, which forked kernels then need not each pay for."""
    notebooks = (notebook for lab in labs for notebook in lab.notebooks)
    sources = (cell.source for notebook in notebooks for cell in notebook.solved())
    return sorted({module for source in sources for module in SLOW_IMPORT.findall(source)})


def _open(course: Course, settings: Settings) -> Sandbox:
    if settings.way is not Way.CONTAINER:
        return open_local(settings)
    from course_utils.grading.libraries import libraries
    from course_utils.sandbox.ways.container import ContainerSandbox

    return ContainerSandbox(settings, libraries(course))


def _access(course: Course) -> Access:
    secrets = _secrets(course)
    exchange = Path(course.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange"))
    # These may hold Python's environment or shared data, but may not be opened as a whole.
    own, nearby = [course.root, template()], [Path.home(), Path(tempfile.gettempdir())]
    closed = [*secrets, exchange, PACKAGE, Path("/proc"), Path("/dev")]
    for root in own:
        closed += [path for pattern in WORKING_FOLDERS for path in root.glob(pattern)]
    shared = [
        _shared_folder(course.root / Path(name).expanduser(), own + nearby, closed)
        for name in course.options.shared_folders
    ]
    return Access([*own, *secrets], [*nearby, exchange], must_not_open=secrets, shared=shared)


def _secrets(course: Course) -> list[Path]:
    return [
        course.root / CONFIG_FILE,
        course.source,
        course.submitted,
        course.autograded,
        course.feedback,
        course.cache,
        course.cache.with_name(SECRET_FILE),
        course.gradebook,
        *course.gradebook.parent.glob(f"{course.gradebook.name}.*"),
        *course.source.glob("*/*.ipynb"),
        *course.source.glob("*/private"),
        *course.source.glob("*/private/*"),
        *filter(Path.is_symlink, course.source.glob("*/private/*/**/*")),
        *template().glob("source/*/private/exercises.py"),
    ]


def _shared_folder(path: Path, surroundings: list[Path], closed: list[Path]) -> Path:
    setting = f"c.Grading.shared_folders in {CONFIG_FILE}"
    if not path.is_dir():
        raise CourseError(f"{setting} names {path}, which is not a folder.")
    folder = path.resolve()
    exposed = [other for other in surroundings + closed if other.resolve().is_relative_to(folder)]
    exposed += [other for other in closed if folder.is_relative_to(other.resolve())]
    if exposed:
        raise CourseError(
            f"{setting} names {path}, which would let students' code read in {exposed[0]}. "
            "Put the data in a folder of its own."
        )
    # Notebooks know it by the name that was given, which may lead through a link.
    return folder if ".." in path.parts else path
