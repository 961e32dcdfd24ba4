import os

import pytest
from hypothesis import settings

from tests.support import make_course

os.environ["MPLBACKEND"] = "Agg"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")
