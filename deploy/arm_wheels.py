"""Finds the oldest glibc for which every pinned runtime dependency has an aarch64 wheel.

python deploy/arm_wheels.py [PYTHON_VERSION]
"""

import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
_GLIBC = range(17, 37)  # 2.36 is that of Raspberry Pi OS 12


def main(python: str = "3.11") -> None:
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in _GLIBC)]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    pip += [f"--python-version={python}", f"--constraint={ROOT / 'constraints.txt'}"]
    pip += [f"--platform={tag}_aarch64" for tag in reversed(tags)]
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run([*pip, "--dest", folder, *needs]).returncode:
            sys.exit("Not every dependency has an aarch64 wheel.")
        wheels = sorted(Path(folder).iterdir())
        megabytes = sum(wheel.stat().st_size for wheel in wheels) / 1e6
    floors = {
        wheel.name: min(map(int, re.findall(r"manylinux_2_(\d+)", wheel.name)), default=17)
        for wheel in wheels
        if "aarch64" in wheel.name
    }
    for name, minor in floors.items():
        print(f"glibc 2.{minor}  {' '.join(name.split('-')[:2])}")
    print(
        f"{len(wheels)} wheels, {len(floors)} of them compiled, {megabytes:.0f} MB. "
        f"They need glibc 2.{max(floors.values())} or later."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
