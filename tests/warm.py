"""A stand-in for `python` that has the slow libraries imported already.

Tests start hundreds of Pythons, and each would spend seconds on the same imports. So a server
imports those libraries once, but nothing of ours, and forks a process for each run. That process
gets the arguments, folder, environment and streams of a small client, which ends as it ends.

A test of how Python itself starts uses `cold_starts()` or `command(cold=True)`, from support.py.
The client has to start quickly, so the server's imports are inside its functions.
"""

import json
import os
import select
import signal
import socket
import sys

LIBRARIES = """
    IPython alembic.config ipykernel.kernelapp ipywidgets latex2mathml.converter markdown_it
    matplotlib.pyplot nbgrader.apps nh3 pandas py_landlock seaborn sklearn.ensemble
    sklearn.linear_model sklearn.model_selection sklearn.pipeline statsmodels.api
    statsmodels.formula.api typer unittest.mock
"""
INLINE = "module://matplotlib_inline.backend_inline"
STREAMS = (0, 1, 2)


def client(address):
    return [sys.executable, "-I", "-S", __file__, address]


def ask(address, arguments):
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    line = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    line.connect(address)
    request = [arguments, os.getcwd(), dict(os.environ)]  # noqa: PTH109
    socket.send_fds(line, [json.dumps(request).encode()], STREAMS)
    sys.exit(int(line.recv(16)))


def economise():
    """For the server, and for pytest's own processes."""
    import gc

    # By default, garbage is looked for so often that it takes a tenth of the time.
    gc.set_threshold(50_000)
    # Given this, jsonschema spends a second on grammars for a format that no notebook has.
    sys.modules["rfc3987_syntax"] = None
    # And each Jupyter kernel would load a debugger.
    sys.modules["debugpy"] = None


def warm_up():
    """Import the libraries, and fill the caches that a first command, model and figure would."""
    import gc
    import importlib
    import inspect
    import io

    economise()
    for library in LIBRARIES.split():
        importlib.import_module(library)

    import pandas as pd
    import seaborn as sns
    import statsmodels.formula.api as smf
    import typer
    from matplotlib.figure import Figure

    def command(number: int = 0): ...

    (app := typer.Typer()).command()(command)
    app([], standalone_mode=False)
    table = pd.DataFrame({"x": range(9), "y": [3, 1, 4, 1, 5, 9, 2, 6, 5]})
    smf.ols("y ~ x", table).fit().get_prediction(table).summary_frame().to_html()
    figure = Figure()
    sns.scatterplot(table, x="x", y="y", ax=figure.subplots())
    figure.savefig(io.BytesIO())
    inspect.getmodule(inspect.currentframe())
    gc.freeze()


def serve(listener):
    """Return only in a forked process, with its request. End when standard input is closed."""
    watchers = set()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as line:
            if not (watcher := os.fork()):
                listener.close()
                return fork_and_watch(line)
        watchers = {pid for pid in watchers if not os.waitpid(pid, os.WNOHANG)[0]} | {watcher}
    os._exit(0)


def fork_and_watch(line):
    """The client is told how the new process ends, and takes it along if it is killed first."""
    request, streams, *_ = socket.recv_fds(line, 2**18, len(STREAMS))
    process = os.fork()
    for number, stream in enumerate(streams):
        if not process:
            os.dup2(stream, number)
        os.close(stream)
    if not process:
        return json.loads(request)
    if line in select.select([line, os.pidfd_open(process)], [], [])[0]:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
    else:
        line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
    os._exit(0)


def move_in(folder, environment):
    """Do again whatever Python and the libraries did with their surroundings as they started."""
    import io
    import site
    import tempfile
    import time

    import matplotlib
    import numpy as np

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    for number, name in enumerate(["stdin", "stdout", "stderr"]):
        file = os.fdopen(number, "wb" if number else "rb", closefd=False)
        vars(sys)[name] = vars(sys)[f"__{name}__"] = io.TextIOWrapper(file, line_buffering=True)
    time.tzset()
    tempfile.tempdir = None
    np.random.seed()
    if backend := environment.get("MPLBACKEND"):
        matplotlib.rcParams["backend"] = backend
    sys.modules.pop("sitecustomize", None)
    site.execsitecustomize()


def run(arguments):
    """As `python [-P] -m module ...`, `python -c code` or `python -`."""
    import runpy

    if arguments[0] == "-P":
        arguments = arguments[1:]
    else:
        sys.path.insert(0, os.getcwd())  # noqa: PTH109
    match arguments:
        case ["-m", module, *rest]:
            sys.argv[1:] = rest
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case ["-c", code]:
            exec(code, {"__name__": "__main__"})
        case ["-"]:
            exec(sys.stdin.read(), {"__name__": "__main__"})
        case _:
            sys.exit(f"A warm Python cannot run {arguments}.")


def redirect(python):
    """Use `python()` for our commands and kernels' parents, and for what nbgrader starts."""
    import functools
    import shutil
    import subprocess

    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_warm(process, args, *others, **options):
        match args:
            case (
                [sys.executable, "-P", "-m", "course_utils.sandbox", _]
                | [sys.executable, "-P", "-m", "course_utils", *_]
                | [sys.executable, "-m", "ipykernel_launcher", *_]
            ):
                args = [*python(), *args[1:]]
            case ["alembic", *_] if shutil.which("alembic"):
                args = [*python(), "-m", *args]
        start(process, args, *others, **options)

    subprocess.Popen.__init__ = start_warm


def main(listener):
    import atexit

    address, status = listener.getsockname(), 1

    # Registered first, so run last. It saves taking the libraries apart, which is slow.
    @atexit.register
    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    warm_up()
    arguments, folder, environment = serve(listener)
    if "ipykernel_launcher" in arguments:
        environment.setdefault("MPLBACKEND", INLINE)  # As it does, before matplotlib is imported.
    move_in(folder, environment)
    redirect(lambda: client(address))
    try:
        run(arguments)
        status = 0
    except SystemExit as request:
        status = 1 if isinstance(request.code, str) else request.code or 0
        raise


if __name__ == "__main__":
    if len(sys.argv) > 2:
        ask(sys.argv[1], sys.argv[2:])
    else:
        del sys.path[0]  # This folder.
        main(socket.socket(fileno=int(sys.argv[1])))
