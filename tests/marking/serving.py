"""`course mark` as a process of its own."""

import contextlib
import subprocess
import sys


@contextlib.contextmanager
def serving(course, *arguments, port=0):
    """The address that it prints."""
    options = ["--no-browser", f"--port={port}", "--marker=Sam"]
    command = [sys.executable, "-m", "course_utils", "mark", *arguments, *options]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if "http://" in line).split()[-1]
        finally:
            server.terminate()
