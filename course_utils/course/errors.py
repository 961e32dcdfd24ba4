"""The error that commands print in one line."""


class CourseError(Exception):
    """Something that a person must put right. The message is one line that says what."""
