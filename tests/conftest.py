import contextlib
import gc
import os

import pytest
from hypothesis import settings

from course_utils.grading.confining import open_sandbox
from tests import warm
from tests.support import make_course, warm_python

os.environ["MPLBACKEND"] = "Agg"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

warm.economise()
warm.redirect(warm_python)

# So that the workers finish together: first the long files, with those that mostly wait beside
# the longest, and last the short ones.
ORDER = [
    "tests/labs/test_pipeline.py",
    "tests/sandbox/",
    "tests/labs/",
    "",  # All the rest.
    "tests/pages/",
    "tests/lab/",
    "tests/reference/",
]


def pytest_collection_modifyitems(items):
    def place(item):
        return ORDER.index(max(filter(item.nodeid.startswith, ORDER), key=len))

    items.sort(key=place)


def pytest_collection_finish():
    """Otherwise every full collection of garbage goes through all of the libraries."""
    gc.freeze()


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture(scope="session")
def warm_sandbox(tmp_path_factory):
    with open_sandbox(make_course(tmp_path_factory.mktemp("warm")), trusted=True) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def shared_sandbox(warm_sandbox):
    """Build and grade in one sandbox with the default limits, which saves seconds on every run."""
    with pytest.MonkeyPatch.context() as patch:
        for module in ("building.build", "grading.batch"):
            patch.setattr(
                f"course_utils.{module}.open_sandbox",
                lambda *arguments, **options: contextlib.nullcontext(warm_sandbox),
            )
        yield
