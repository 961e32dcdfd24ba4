"""Running inside other systems: nbgrader's commands and Gradescope."""
