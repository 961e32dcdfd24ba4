"""A course with a fictional class."""
