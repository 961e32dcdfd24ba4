"""Notebooks as cells: reading them, their syntax, and repairing a student's copy."""
