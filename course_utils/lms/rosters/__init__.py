"""The class lists that an LMS gives: a gradebook's export, or Moodle's grading worksheet."""
