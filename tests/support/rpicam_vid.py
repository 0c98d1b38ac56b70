"""Stands in for `rpicam-vid`: takes its options, and writes the JPEG beside it as MJPEG."""

import argparse
import os
import sys
import time
from pathlib import Path

LISTING = """Available cameras
-----------------
0 : imx219 [3280x2464 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]

2 : imx708 [4608x2592 10-bit RGGB] (/base/axi/pcie@120000/rp1/i2c@88000/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]
"""


def install(folder, jpeg, python=sys.executable):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rpicam-vid.jpg").write_bytes(jpeg)
    (folder / "rpicam-vid").write_text(f"#!{python}\n{Path(__file__).read_text()}")
    (folder / "rpicam-vid").chmod(0o755)


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("camera", "width", "height", "framerate", "quality", "timeout", "verbose"):
        parser.add_argument(f"--{name}", type=int)
    for name in ("nopreview", "flush", "list-cameras"):
        parser.add_argument(f"--{name}", action="store_true")
    parser.add_argument("--mode")
    parser.add_argument("--codec")
    parser.add_argument("--output")
    given = parser.parse_args()
    if given.list_cameras:
        return print(LISTING)
    assert (given.codec, given.output, given.timeout, given.flush) == ("mjpeg", "-", 0, True)
    os.write(2, b"INFO Camera libcamera\n" * 5000)  # more than a pipe holds
    if given.camera == 1:
        sys.exit("ERROR: *** selected camera is not available ***")
    jpeg = Path(__file__).with_suffix(".jpg").read_bytes()
    while True:
        for start in range(0, len(jpeg), 1000):
            os.write(1, jpeg[start : start + 1000])
        time.sleep(1 / given.framerate)


if __name__ == "__main__":
    main()
