"""Feedback and the class report, and the one renderer of students' text."""
