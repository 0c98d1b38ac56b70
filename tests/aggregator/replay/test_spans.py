import pytest

from coview.replay.spans import read_spans
from coview_shared.errors import InputError

CLEAN = [(0, 2.5, "empty"), (65.5, 70, "café, large")]


def read(tmp_path, text, zones=("default",)):
    path = tmp_path / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return [span[:3] for span in read_spans(path, zones)]


@pytest.mark.parametrize(
    "text",
    [
        'start,end,label\n0,2.5,empty\n65.5,70,"café, large"\n',
        '\ufeffStart, End , LABEL\r\n0, 2.5, Empty\r\n\r\n,,\r\n65.5, 70, "café, large"',
        "Monday's labels;;\nstart;end;label\n0;2,5;empty\n65,5;70;cafe\u0301, large\n",
        "label\tnote\tstart\tend\rcafé, large\tx\t1:05.5\t0:01:10\rempty\t\t0\t2.5s\r",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,x,mug", "row 2: end is 'x'"),
        ("1,nan,mug", "row 2: end is 'nan'"),
        ("-1,2,mug", "row 2: start is '-1'"),
        ("1,1:75,mug", "under 60"),
        ('1,"1,250",mug', "Write 1250 or 1.250"),
        ("3,2,mug", "row 2: it ends at 2 s"),
        ("1,2,", "row 2: a label needs"),
        ("1,5,2,5,mug", "row 2: more cells than columns"),
        ("1,2,a\x1b[2J", "control character"),
        ("1,9,mug\n2,3,mug\n4,5,ball", "row 4: 'ball' overlaps 'mug'"),
        ("", "no rows"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"start,end,label\n{rows}")


def test_a_bad_file_is_named(tmp_path):
    with pytest.raises(InputError, match="no header row"):
        read(tmp_path, "1,2,mug\n")
    with pytest.raises(InputError, match="not UTF-8"):
        read(tmp_path, "start,end,label\n1,2,café\n".encode("cp1252"))
    with pytest.raises(InputError, match="needs a zone"):
        read(tmp_path, "start,end,label\n1,2,mug\n", zones=("a", "b"))
