"""How a kernel locks itself in before any student's code runs, and proves that it has."""
