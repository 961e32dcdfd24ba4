"""nbgrader's settings that we would pass over, though they change releases or scores."""

from collections.abc import Iterator

from course_utils.course.folder import Course
from course_utils.course.settings import CONFIG_FILE

CONVERTING = {"force", "permissions"}
RELEASING = CONVERTING | {"preprocessors", "create_assignment", "no_database"}
EXECUTING = {
    *("timeout", "startup_timeout", "iopub_timeout", "interrupt_on_timeout", "error_on_timeout"),
    *("raise_on_iopub_timeout", "execute_retries", "shutdown_kernel", "record_timing"),
    *("kernel_name", "allow_errors"),
}
# For each part of nbgrader that we replace, the settings that we honour or that do no harm.
UNDERSTOOD = {
    "BaseConverter": CONVERTING,
    "GenerateAssignment": RELEASING,
    "Assign": RELEASING,
    "Autograde": CONVERTING | {"create_student", "exclude_overwriting"},
    "GenerateFeedback": CONVERTING,
    "Feedback": CONVERTING,
    "Execute": EXECUTING,
    "ExecutePreprocessor": EXECUTING,
    "OverwriteCells": {"add_missing_cells", "missing_cell_notification"},
    "SaveAutoGrades": set(),
    "AssignLatePenalties": {"plugin_class"},
}


def ignored_settings(course: Course) -> Iterator[str]:
    for section, understood in UNDERSTOOD.items():
        for name in sorted(course.config.get(section, {}).keys() - understood):
            # A release step's own settings may be nested, and reach it as they do in nbgrader.
            if not (understood is RELEASING and name[0].isupper()):
                yield (
                    f"c.{section}.{name} would have no effect, because this course has its own "
                    f"way to grade and give feedback; remove it from {CONFIG_FILE}"
                )
