"""A course folder as plain data: its settings, labs, submissions and marks."""
