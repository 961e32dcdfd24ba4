"""Honest parallel code earns its marks, on a large machine and on an old one."""

from tests.sandbox.kernels import OLDEST_LANDLOCK, bias_that
from tests.support import cold_starts, grade, lost, needs_confinement, solved, submit, told

MANY_CORES = """
import os, psutil
os.cpu_count = psutil.cpu_count = lambda logical=True: 64
os.sched_getaffinity = lambda pid: set(range(64))
"""
IMPORTS = """
import multiprocessing as mp, os, time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import shared_memory
import joblib

def double(x):
    time.sleep(0.03)
    return 2 * x

def report(names, number, queue):
    names.append("worker"); number.value = 1; queue.put(2)
"""
PARALLEL = {
    "scikit-learn": """
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
fitted = cross_val_predict(LinearRegression(), y[:, None], y, cv=2, n_jobs=-1)
assert np.allclose(fitted, y)
""",
    "pool": """
with mp.Pool() as pool:
    assert pool.map(double, [1, 2]) == [2, 4]
""",
    "spawned-pool": """
with mp.get_context("spawn").Pool(len(os.sched_getaffinity(0))) as pool:
    assert pool.map(double, [1, 2]) == [2, 4]
""",
    "futures": """
with ProcessPoolExecutor() as processes, ThreadPoolExecutor(64) as threads:
    assert sum(processes.map(double, range(4))) + sum(threads.map(double, [1] * 64)) == 140
""",
    "joblib": """
with joblib.parallel_config("loky", inner_max_num_threads=1):
    assert joblib.Parallel(n_jobs=64)(joblib.delayed(lambda: 1)() for _ in range(64)) == [1] * 64
""",
    "shared-values": """
with mp.Manager() as manager:
    names, number, queue = manager.list(), mp.Value("i"), mp.Queue()
    worker = mp.Process(target=report, args=(names, number, queue))
    worker.start()
    worker.join()
    assert (list(names), number.value, queue.get()) == (["worker"], 1, 2)
""",
    "shared-memory": """
block = shared_memory.SharedMemory(create=True, size=1)
twin = shared_memory.SharedMemory(block.name)
block.buf[0] = 7
assert twin.buf[0] == 7
block.unlink()
""",
}


@needs_confinement
def test_parallel_code_earns_full_marks_where_it_cannot_signal(course, pretend):
    pretend(OLDEST_LANDLOCK)
    check_full_marks(course)


@cold_starts()
def test_parallel_code_earns_full_marks_on_64_cores(course, pretend, way):
    pretend(MANY_CORES)
    check_full_marks(course)


def check_full_marks(course):
    for student, code in PARALLEL.items():
        submit(course, student, solved(course, bias=IMPORTS + bias_that(code)))
    results = grade(course)
    assert results.keys() == PARALLEL.keys()
    assert {student: told(result) for student, result in results.items() if lost(result)} == {}
