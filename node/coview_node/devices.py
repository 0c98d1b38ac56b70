"""Finds this machine's cameras and microphones, without taking any from a running node."""

import fcntl
import json
import logging
import os
import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from coview_node.sources.picam import PROGRAM

_QUERY = 0x80685600  # VIDIOC_QUERYCAP, which fills a struct v4l2_capability
_CAPABILITY = struct.Struct("=16s32s32sIII12x")
_CAPTURES = 0x1
_PI_DRIVERS = ("unicam", "rp1-cfe", "bcm2835-isp", "pispbe")  # these need rpicam-vid
_PATIENCE = 10  # seconds

log = logging.getLogger(__name__)


class Device(NamedTuple):
    source: str
    description: str


def plugged_cameras(dev: Path = Path("/dev")) -> list[Device]:
    """By a name that survives replugging, where there is one."""
    lasting = {link.resolve(): link for link in sorted(dev.glob("v4l/by-id/*"))}
    found = []
    for path in sorted(dev.glob("video[0-9]*"), key=lambda path: (len(path.name), path.name)):
        try:
            driver, card, abilities = _query(path)
        except PermissionError:
            log.warning("%s is not allowed to you. Join the group video, and log in again.", path)
        except OSError as error:
            log.warning("%s: %s", path, error.strerror)
        else:
            if abilities & _CAPTURES and not driver.startswith(_PI_DRIVERS):
                found.append(Device(f"camera:{lasting.get(path, path)}", f"{card} ({path.name})"))
    return found


def pi_cameras() -> list[Device]:
    listing = _ask([PROGRAM, "--list-cameras"], PROGRAM)
    cameras = re.findall(r"^(\d+) : (\S+)", listing, re.MULTILINE)
    return [Device(f"picam:{number}", f"Raspberry Pi camera {chip}") for number, chip in cameras]


def microphones() -> list[Device]:
    said = _ask([sys.executable, "-P", "-m", "coview_node.portaudio"], "the sound server")
    answer = json.loads(said or "{}")
    if "problem" in answer:
        log.warning("%s", answer["problem"])
    # ALSA's card numbers change on replugging.
    return [
        Device(
            "mic:" + re.sub(r" \(hw:\d+,\d+\)$", "", name),
            f"microphone, {rate} Hz" + (", also mic:default" if is_default else ""),
        )
        for name, rate, is_default in answer.get("inputs", ())
    ]


def _query(path: Path) -> tuple[str, str, int]:
    file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        answer = fcntl.ioctl(file, _QUERY, bytes(_CAPABILITY.size))
    finally:
        os.close(file)
    driver, card, _, _, _, abilities = _CAPABILITY.unpack(answer)
    driver, card = (text.partition(b"\0")[0].decode(errors="replace") for text in (driver, card))
    return driver, card, abilities


def _ask(command: list[str], who: str) -> str:
    try:
        return subprocess.run(
            command, capture_output=True, errors="replace", timeout=_PATIENCE
        ).stdout
    except FileNotFoundError:
        return ""
    except subprocess.TimeoutExpired:
        log.warning("%s does not answer", who)
        return ""
