"""Commands that move work and grades to and from an LMS."""


def collect() -> None:
    """Take an LMS download or a folder into submitted/."""


def export() -> None:
    """Write grades for upload."""


def gradescope() -> None:
    """Make a Gradescope autograder zip."""
