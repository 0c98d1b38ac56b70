import subprocess
import sys

import pytest

from coview_shared.errors import InputError
from coview_shared.files import new_file

WRITE_PAST_A_LIMIT = """
import pathlib, resource, sys
from coview_shared.errors import InputError
from coview_shared.files import new_file

resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
try:
    with new_file(pathlib.Path(sys.argv[1])) as file:
        file.write(bytes(int(sys.argv[2])))
except InputError as error:
    print(error)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out"


def test_it_is_written_once_and_never_overwritten(path):
    with new_file(path) as file:
        file.write(b"first")
    assert file.closed
    with pytest.raises(InputError, match=r"cannot write .*out: File exists"), new_file(path):
        pass
    assert path.read_bytes() == b"first"


def test_a_missing_folder_is_named(path):
    with pytest.raises(InputError, match="out/file: No such file"), new_file(path / "file"):
        pass


@pytest.mark.parametrize("size", [100, 2**20], ids=["on closing", "on writing"])
def test_a_write_that_the_system_refuses_leaves_no_file(path, size):
    words = [sys.executable, "-B", "-c", WRITE_PAST_A_LIMIT, path, str(size)]
    assert subprocess.check_output(words, text=True) == f"cannot write {path}: File too large\n"
    assert not path.exists()


@pytest.mark.parametrize("fault", [KeyboardInterrupt, InputError, ZeroDivisionError])
def test_another_fault_is_passed_on_and_leaves_no_file(path, fault):
    with pytest.raises(fault), new_file(path) as file:
        file.write(b"half")
        raise fault
    assert not path.exists()
