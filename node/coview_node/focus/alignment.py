"""Where the camera points now, against where it pointed at the empty scene.

Corners of the empty scene are tracked into the frame, and the turn and shift that most of them
agree on is the camera's. Corners that a thing hides or that the wind moves are outvoted.
"""

import cv2
import numpy as np

from coview_node.media import Picture

STILL = np.eye(2, 3)
_CORNERS, _QUORUM = 40, 6
_WINDOW = (11, 11)  # pixels; with two halvings, it reaches about an eighth of the picture
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
_RELIEF = np.asarray(90 * np.log1p(np.arange(256) / 16), np.uint8)  # fills a byte


class Alignment:
    """A pose is a matrix (2, 3) that takes the empty scene's pixels to the frame's."""

    def __init__(self, empty: Picture) -> None:
        self._relief = _relief(empty)
        self._contrast = cv2.blur(cv2.absdiff(self._relief, cv2.blur(self._relief, (5, 5))), (5, 5))
        found = cv2.goodFeaturesToTrack(self._relief, _CORNERS, 0.005, 10)
        corners = np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        columns, rows = corners.astype(int).T
        clear = self._contrast[rows, columns] >= 2  # weaker corners are the sensor's noise
        self._corners, self._places = corners[clear], (rows[clear], columns[clear])

    def pose(self, picture: Picture, last: Picture) -> Picture:
        """The last pose stays unless another fits clearly better."""
        if len(self._corners) < _QUORUM:
            return last
        relief = _relief(picture)
        misfit = self._misfit(relief, last)
        if np.count_nonzero(misfit < 0.5) > len(misfit) / 2:
            return last
        best, least = last, 0.9 * misfit.mean()
        for pose in (None if last is STILL else STILL, self._tracked(relief)):
            if pose is not None and (cost := self._misfit(relief, pose).mean()) < least:
                best, least = pose, cost
        return best

    def _misfit(self, relief: Picture, pose: Picture) -> Picture:
        """The difference around each corner, over its contrast. A lost corner counts 2."""
        apart = cv2.blur(cv2.absdiff(steadied(relief, pose), self._relief), (5, 5))
        return np.asarray(np.minimum(apart[self._places] / (self._contrast[self._places] + 1.0), 2))

    def _tracked(self, relief: Picture) -> Picture | None:
        moved, status, _ = cv2.calcOpticalFlowPyrLK(
            self._relief, relief, self._corners, self._corners.copy(), None, None, _WINDOW, 2, _STOP
        )
        found = status.ravel() > 0
        if np.count_nonzero(found) < _QUORUM:
            return None
        pose, agree = cv2.estimateAffinePartial2D(
            self._corners[found], moved[found], ransacReprojThreshold=1, maxIters=100
        )
        if pose is None or np.count_nonzero(agree) < max(_QUORUM, len(self._corners) / 4):
            return None
        return pose if abs(pose - STILL)[:, :2].max() < 0.2 else None


def steadied(picture: Picture, pose: Picture) -> Picture:
    """The frame as it would be if the camera had not moved."""
    return _warp(picture, pose, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def posed(picture: Picture, pose: Picture) -> Picture:
    """The reverse of `steadied`."""
    return _warp(picture, pose, cv2.INTER_LINEAR)


def in_sight(shape: tuple[int, ...], pose: Picture) -> Picture:
    """A mask of the empty scene's pixels that are still in the frame."""
    whole = np.full(shape[:2], 255, np.uint8)
    if pose is STILL:
        return whole
    return cv2.warpAffine(whole, pose, shape[1::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)


def distance(pose: Picture, other: Picture, shape: tuple[int, ...]) -> float:
    """The most pixels by which two poses differ at a corner of the picture."""
    rows, columns = shape[:2]
    corners = np.array([(0, columns, 0, columns), (0, 0, rows, rows), (1, 1, 1, 1)])
    return float(abs((pose - other) @ corners).max())


def _warp(picture: Picture, pose: Picture, flags: int) -> Picture:
    if pose is STILL:
        return picture
    size = picture.shape[1::-1]
    return cv2.warpAffine(picture, pose, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _relief(picture: Picture) -> Picture:
    """Log brightness less its local mean, which light leaves as it is."""
    level = cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _RELIEF)
    return cv2.addWeighted(level, 1.5, cv2.blur(level, (25, 25)), -1.5, 128)
