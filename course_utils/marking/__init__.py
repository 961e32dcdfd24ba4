"""Marking by hand: the page, its server, and the shares that assistants take away."""
