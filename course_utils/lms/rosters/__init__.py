"""The class lists that an LMS gives: Canvas's gradebook and Moodle's grading worksheet."""
