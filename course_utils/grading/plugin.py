"""What the nbgrader_config.py of a version 1.0 course folder imports, until `course update`."""

import sys
from pathlib import Path

from traitlets.config import Config


def plug_into_nbgrader(c: Config, root: Path) -> None:
    """Mark the folder as outdated. Its grades still export, and all else names the upgrade."""
    from course_utils.integrations.nbgrader import plug_into_nbgrader

    plug_into_nbgrader(c, root)
    c.Course.is_version_1 = True
    if "nbgrader" in sys.modules:
        from course_utils.integrations import nbgrader_export

        sys.modules["course_utils.classroom.nbgrader_export"] = nbgrader_export
