"""The environment variables of a kernel. Nothing is inherited that could hold a secret."""

import os
import sys
from pathlib import Path

from course_utils.files import PACKAGE

# Windows cannot start Python without SYSTEMROOT.
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

# What a kernel is charged must not grow with the machine's cores.
FRUGAL = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Threads that code asks for anyway sleep when they are idle, instead of spinning.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    # Otherwise each thread reserves 64 MB of the memory limit.
    "MALLOC_ARENA_MAX": "1",
    # joblib's jobs run in turn. Each of its workers would spend seconds on imports.
    "JOBLIB_MULTIPROCESSING": "0",
}


def clean_environment(home: Path) -> dict[str, str]:
    import matplotlib

    libraries = [entry for entry in sys.path[1:] if Path(entry).resolve() != Path.cwd()]
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TEMP", "IPYTHONDIR"), str(home)),
        **FRUGAL,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *libraries]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "NBGRADER_EXECUTION": "autograde",
        "COURSE_GRADER": str(os.getpid()),
    }
