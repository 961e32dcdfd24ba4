"""What runs inside a kernel: its shell, and the requests that it answers."""
