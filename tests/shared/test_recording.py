import errno

import pytest
from mcap.reader import make_reader

from coview_shared.errors import InputError
from coview_shared.recording import Damaged, Record, Recorder, read_recording

RECORDS = [Record(10 + i, "wire" if i % 3 else "clock", bytes([i]) * 9) for i in range(8)]


@pytest.fixture
def path(tmp_path):
    recorder = Recorder(tmp_path / "a.mcap")
    for record in RECORDS:
        recorder.write(record)
    recorder.close()
    return recorder.path


def test_it_is_an_ordinary_mcap_file(path):
    with path.open("rb") as file:
        assert [m.data for *_, m in make_reader(file).iter_messages()] == [r.data for r in RECORDS]


def test_a_file_cut_anywhere_gives_whole_records_up_to_the_cut(path):
    data, counts = path.read_bytes(), []
    for length in range(60, len(data) + 1):
        path.write_bytes(data[:length])
        records = list(read_recording(path))
        assert records == RECORDS[: len(records)]
        counts.append(len(records))
    assert counts == sorted(counts)
    assert set(counts) == set(range(9))


def test_at_its_cap_it_takes_no_more_and_still_closes_whole(tmp_path):
    recorder = Recorder(tmp_path / "a.mcap", megabytes=1)
    quarter = Record(1, "wire", bytes(2**18))
    for _ in range(4):
        recorder.write(quarter)
    for record in (quarter, RECORDS[0]):
        with pytest.raises(OSError, match="size cap of 1 MB") as refusal:
            recorder.write(record)
        assert refusal.value.errno == errno.EFBIG
    recorder.close()
    assert list(read_recording(recorder.path, strict=True)) == [quarter] * 4


def test_its_size_is_the_files_even_once_closed(tmp_path):
    recorder = Recorder(tmp_path / "a.mcap")
    for step in (recorder.flush, recorder.flush, recorder.close):
        recorder.write(RECORDS[0])
        step()
        assert recorder.size == recorder.path.stat().st_size


def test_nothing_is_overwritten(path):
    with pytest.raises(InputError, match="File exists"):
        Recorder(path)


def test_other_files_are_refused(path):
    path.write_bytes(path.read_bytes().replace(b"coview/1", b"coview/7"))
    with pytest.raises(InputError, match="expected format 1, got '7'"):
        list(read_recording(path))
    path.write_bytes(b"a video, perhaps")
    with pytest.raises(InputError, match="not an MCAP"):
        list(read_recording(path))


@pytest.mark.parametrize("fill", [b"\0", b"\xff", b"\x0f"])
def test_a_tail_overwritten_from_anywhere_gives_the_records_that_it_left_alone(path, fill):
    data = path.read_bytes()
    ends = [data.index(record.data, data.index(b"crc32")) + 9 for record in RECORDS[1:]]
    for start in range(ends[0], ends[-1]):
        for length in (len(data), next(end for end in ends if end > start)):
            path.write_bytes(spoiled := data[:start].ljust(length, fill))
            sound = 1 + sum(spoiled[:end] == data[:end] for end in ends)
            assert list(read_recording(path)) == RECORDS[:sound]


def test_one_wrong_bit_in_a_payload_is_found(path, caplog):
    path.write_bytes(path.read_bytes().replace(b"\x06" * 9, b"\x06" * 4 + b"\x07" + b"\x06" * 4))
    assert list(read_recording(path)) == RECORDS[:6]
    assert "damaged after 6 messages" in caplog.text
    with pytest.raises(Damaged):
        list(read_recording(path, strict=True))
