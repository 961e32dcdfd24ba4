"""Making a course folder, and bringing corrected labs into one."""
