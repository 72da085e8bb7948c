"""The array stream's writer, against NumPy's own reader."""

import io

import numpy as np
import pytest

from topple.stream import write_record, write_stream


def read_records(data):
    file = io.BytesIO(data)
    while file.tell() < len(data):
        yield {str(name): np.load(file) for name in np.load(file)}


def written(frames):
    file = io.BytesIO()
    write_stream(file, frames)
    return list(read_records(file.getvalue()))


def test_any_layout_and_type_reads_back():
    random = np.random.default_rng(1)
    for _ in range(300):
        shape = random.integers(0, 5, random.integers(0, 4))
        dtype = random.choice(["<f8", ">f4", "<f2", ">i2", "u1", "?", "U3", "S2"])
        array = np.asarray(random.integers(0, 99, shape)).astype(dtype)
        array = array.transpose(random.permutation(array.ndim))
        array = array[:: random.choice([1, 2, -1])] if array.ndim else array
        [record] = written([{"a": array}])
        assert (record["a"].dtype, record["a"].shape) == (array.dtype, array.shape)
        assert np.array_equal(record["a"], array)


def test_python_values_become_plain_arrays():
    masked = np.ma.array([1, 2], mask=[False, True])
    names = np.array(["a", "βc"], object)
    [record] = written([{"type": names, "file:a": b"ab", "m": masked, "up": "z", "no": None}])
    assert list(record) == ["type", "file:a", "m", "up"]
    assert record["type"].tolist() == ["a", "βc"] and record["up"] == "z"
    assert record["file:a"].tolist() == [97, 98]
    assert np.array_equal(record["m"], [1, np.nan], equal_nan=True)


def test_frames_may_share_a_buffer():
    def frames(buffer=np.zeros(2)):
        for _ in range(3):
            buffer += 1
            yield {"x": buffer}

    assert [record["x"][0] for record in written(frames())] == [1, 2, 3]


@pytest.mark.parametrize("value", [[object()], [[1, 2], [3]]])
def test_what_needs_a_pickle_is_refused_before_any_write(value):
    file = io.BytesIO()
    with pytest.raises((TypeError, ValueError), match="charge"):
        write_record(file, {"x": [1], "charge": value})
    assert file.getvalue() == b""
