"""Starting, confining and calling the process in which a student's code runs."""
