"""An instructor's week, typed as commands, in a way that needs nothing of Linux."""

import json

import pytest

from course_utils.files import write_zip
from tests.support import LAB, WRONG_BIAS, command, make_course, results, solved

pytestmark = pytest.mark.slow


def test_the_weekly_commands_work_in_a_path_with_spaces_and_accents(tmp_path):
    course = make_course(tmp_path / "cours d'été", settings="c.Grading.allow_unconfined = True")
    work = {
        "José Núñez_7_assignsubmission_file/tiny.ipynb": solved(course),
        "李 明_8_assignsubmission_file/tiny: copy?.ipynb": solved(course, bias=WRONG_BIAS),
    }
    write_zip(tmp_path / "dépôts.zip", {name: json.dumps(each) for name, each in work.items()})
    week = [
        "due 6 2027-03-01 17:00 America/New_York",
        "collect 6 ../dépôts.zip",
        "grade --force",
        "mark 6 --share 2",
        "feedback",
        "report",
    ]
    for line in 2 * week:
        # With no PATH, no container engine is found and no image is built.
        run = command(course.root, *line.split(), path=str(tmp_path), cold=True)
        assert run.returncode == 0, f"{line}: {run.stdout}{run.stderr}"

    assert "awaiting manual marks: jose-nunez, 李-明" in command(course.root, "export").stderr
    assert "Núñez" in (course.exports / "grades.csv").read_text("utf-8")
    earned = {student: result.earned for student, result in results(course).items()}
    assert earned == {"jose-nunez": 8, "李-明": 6}
    assert "李 明" in (course.feedback / "李-明" / LAB / "tiny.html").read_text("utf-8")
