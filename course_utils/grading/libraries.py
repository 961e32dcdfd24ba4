"""The libraries that a container needs to give the marks that this Python would."""

import re
from importlib import metadata

from course_utils.course.distribution import project_name, requirements
from course_utils.course.folder import Course
from course_utils.files import PACKAGE, PRIVATE, files_in
from course_utils.sandbox.interface import Unavailable

# At the start of a line, whether of a module or inside a notebook's JSON.
IMPORT = re.compile(rb'(?:^|"|\\n) *(?:import (\w+)|from (\w+)[\w.]* import )', re.MULTILINE)


def libraries(course: Course) -> list[str]:
    """Our requirements and whatever else the labs import, at the versions installed here."""
    lines = {_pinned(requirement) for requirement in requirements()}
    providers = metadata.packages_distributions()
    for module in _imported(course) - {PACKAGE.name}:
        for name in providers.get(module, []):
            if _is_local(metadata.distribution(name)):
                # The same name on PyPI could be a stranger's.
                raise Unavailable(f"the labs import {module}, which was not installed from PyPI")
            lines.add(_pinned(name))
    return sorted(lines)


def _imported(course: Course) -> set[str]:
    modules = set()
    for path in files_in(course.source):
        is_private = PRIVATE in path.relative_to(course.source).parts
        if path.suffix in (".py", ".ipynb") and path.is_file() and not is_private:
            modules |= {b"".join(names).decode() for names in IMPORT.findall(path.read_bytes())}
    return modules


def _is_local(distribution: metadata.Distribution) -> bool:
    """Conda records where it built even a published library."""
    installer = (distribution.read_text("INSTALLER") or "").strip()
    return distribution.read_text("direct_url.json") is not None and installer != "conda"


def _pinned(requirement: str) -> str:
    name = project_name(requirement)
    try:
        version = metadata.version(name).partition("+")[0]
    except metadata.PackageNotFoundError:
        return requirement  # It is only for Linux.
    return f"{name.lower()}=={version}"
