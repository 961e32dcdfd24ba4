import contextlib
import json
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course_utils.lab.scalars import SCALARS
from course_utils.lab.values import Opaque, decode, encode, opaque_types

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
rich = st.one_of(
    st.dates(),
    st.times().map(lambda time: time.replace(fold=0)),
    st.datetimes().map(lambda moment: moment.replace(fold=0)),
    st.timedeltas(),
    st.decimals(),
    st.fractions(),
    st.complex_numbers(),
    st.binary(),
)
plain = st.recursive(
    scalars | rich,
    lambda parts: (
        st.lists(parts, max_size=4)
        | st.tuples(parts, parts)
        | st.dictionaries(st.text() | st.integers() | st.dates(), parts, max_size=3)
    ),
    max_leaves=5,
)
TAGS = "array series frame dict tuple set list axes drawing fit opaque O b i u f"
TAGS += " packed <M8[s] categorical interval levels index column " + " ".join(SCALARS)
replies = st.recursive(scalars | st.sampled_from(TAGS.split()), st.lists, max_leaves=12)


def sent(value):
    return decode(json.loads(json.dumps(encode(value))))


@given(plain)
def test_plain_values_survive(value):
    assert repr(sent(value)) == repr(value)


@given(
    arrays.arrays(
        st.sampled_from(["f8", "i8", "?", "c16", "M8[D]", "m8[ns]"]),
        arrays.array_shapes(min_side=0),
    )
)
def test_arrays_survive(array):
    np.testing.assert_array_equal(sent(array), array, strict=True)


@given(st.lists(st.tuples(st.floats(), st.integers(-9, 9), st.text("ab")), min_size=1))
def test_tables_survive_with_their_labels(rows):
    table = pd.DataFrame(rows, columns=["x", "n", "name"], index=range(len(rows), 0, -1))
    pd.testing.assert_frame_equal(sent(table), table)
    pd.testing.assert_series_equal(sent(table["x"]), table["x"])


DAYS = pd.to_datetime(["2024-03-30", "2024-03-31", "2024-04-01"])


@pytest.mark.parametrize(
    "values",
    [
        DAYS,
        DAYS.insert(1, pd.NaT),
        DAYS.tz_localize(ZoneInfo("Europe/Paris")),
        DAYS - DAYS[0],
        DAYS.to_period("W"),
        pd.interval_range(0, 3),
        pd.CategoricalIndex(["b", None, "a"], categories=["b", "a", "c"], ordered=True),
        pd.CategoricalIndex(pd.cut([1, 5, 9], 2)),
    ],
    ids=lambda values: str(values.dtype),
)
def test_a_column_and_an_index_keep_their_type(values):
    table = pd.DataFrame({"x": values}, index=values)
    pd.testing.assert_frame_equal(sent(table), table)
    pd.testing.assert_index_equal(sent(values), values)


def test_an_index_keeps_its_levels():
    index = pd.MultiIndex.from_product([["a", "b"], DAYS], names=["shop", "day"])
    sales = pd.Series(np.arange(6), index)
    pd.testing.assert_series_equal(sent(sales), sales)


def test_an_object_is_found_at_any_depth_and_text_is_not_taken_for_one():
    table = pd.DataFrame({"x": [1, {"model": object()}]})
    assert list(opaque_types(encode([(table,)]))) == ["object"]
    assert list(opaque_types(encode(np.array(["opaque", "glass"])))) == []


@settings(max_examples=400)
@given(st.sampled_from(TAGS.split()), st.lists(replies, max_size=4))
def test_any_reply_is_data_or_a_value_error(tag, parts):
    with contextlib.suppress(ValueError):
        assert type(decode([tag, *parts])).__module__.startswith(
            ("builtins", "numpy", "pandas", "course_utils.lab", "datetime", "decimal", "fractions")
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
        ["packed", "O", [1], "00" * 8],
        ["fraction", "1 0"],
        ["timestamp", "2024-01-01T00:00+00:00 ../elsewhere"],
        ["categorical", ["list", 5], ["list", "a"], False],
        ["frame", ["list", "a"], ["list", 0, 1], ["list", 1]],
        json.loads('["list", ' * 20 + "1" + "]" * 20),
        {"py/object": "os.system"},
    ],
)
def test_a_malformed_reply_is_refused(reply):
    with pytest.raises(ValueError):
        decode(reply)
