import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course_utils.lab.values import Opaque, decode, encode

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
plain = st.recursive(
    scalars,
    lambda parts: (
        st.lists(parts, max_size=4)
        | st.tuples(parts, parts)
        | st.dictionaries(st.text(), parts, max_size=3)
    ),
    max_leaves=5,
)
TAGS = "array series frame dict tuple set list axes drawing fit opaque O b i u f"
replies = st.recursive(scalars | st.sampled_from(TAGS.split()), st.lists, max_leaves=12)


def sent(value):
    return decode(json.loads(json.dumps(encode(value))))


@given(plain)
def test_plain_values_survive(value):
    assert repr(sent(value)) == repr(value)


@given(arrays.arrays(st.sampled_from(["f8", "i8", "?"]), arrays.array_shapes(min_side=0)))
def test_arrays_survive(array):
    np.testing.assert_array_equal(sent(array), array, strict=True)


@given(st.lists(st.tuples(st.floats(), st.integers(-9, 9), st.text("ab")), min_size=1))
def test_tables_survive_with_their_labels(rows):
    table = pd.DataFrame(rows, columns=["x", "n", "name"], index=range(len(rows), 0, -1))
    pd.testing.assert_frame_equal(sent(table), table)
    pd.testing.assert_series_equal(sent(table["x"]), table["x"])


@settings(max_examples=400)
@given(st.sampled_from(TAGS.split()), st.lists(replies, max_size=4))
def test_any_reply_is_data_or_a_value_error(tag, parts):
    with contextlib.suppress(ValueError):
        assert type(decode([tag, *parts])).__module__.startswith(
            ("builtins", "numpy", "pandas", "course_utils.lab")
        )


def test_objects_lose_their_behaviour():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert type(sent(Agreeable(1))) is float
    assert sent(print) == Opaque("builtin_function_or_method")


def test_other_containers_become_plain_ones():
    assert sent(x for x in (1, 2)) == sent(range(1, 3)) == sent(pd.Index([1, 2])) == [1, 2]
    assert sent({("a", "b")}) == {("a", "b")}
    assert sent(np.array(2.5)) == 2.5


def test_a_missing_value_from_pandas_becomes_nan():
    assert np.isnan(sent(pd.NA))


def test_the_name_of_a_type_is_cut_short():
    assert decode(["opaque", "x" * 1000]) == Opaque("x" * 80)


def test_a_value_without_end_is_refused():
    loop = []
    loop.append(loop)
    for value in (loop, iter(int, 1), np.zeros(10**6)):
        with pytest.raises(ValueError, match="too large"):
            encode(value)


@pytest.mark.parametrize(
    "reply",
    [
        ["array", "f", [10**9, 0], []],
        ["array", "V", [1], [0]],
        ["frame", ["list", "a"], ["list", 0, 1], ["list", 1]],
        json.loads('["list", ' * 20 + "1" + "]" * 20),
        {"py/object": "os.system"},
    ],
)
def test_a_malformed_reply_is_refused(reply):
    with pytest.raises(ValueError):
        decode(reply)
