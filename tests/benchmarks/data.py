"""Where the benchmarks' public data lies. docs/accuracy.md lists what the folder must hold."""

import os
import sys
from pathlib import Path


def data_folder():
    if not (folder := os.environ.get("COVIEW_DATA")) or not Path(folder).is_dir():
        sys.exit("Set COVIEW_DATA to the folder of benchmark data.")
    return Path(folder)
