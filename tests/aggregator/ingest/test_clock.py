import numpy as np
import pytest

from coview.ingest.clock import ClockFit
from coview_shared.messages import SECOND


def probed(offset, drift, queueing, seconds=120):
    rng, fit = np.random.default_rng(0), ClockFit()

    def node_clock(time):
        return round(time * (1 + drift)) + offset

    for sent in [*range(0, SECOND, SECOND // 8), *range(SECOND, seconds * SECOND, 2 * SECOND)]:
        out, back = (500 + rng.exponential(queueing, 2) * (0.1, 1)).astype(int).tolist()
        fit.add(sent, node_clock(sent + out), sent + out + back)
    return fit, node_clock


@pytest.mark.parametrize("drift", [0, 200e-6, -200e-6])
@pytest.mark.parametrize("seconds", [1, 10, 600])
def test_offset_and_drift_are_found_despite_one_sided_queues(drift, seconds):
    fit, node_clock = probed(5 * 3600 * SECOND, drift, queueing=5_000, seconds=seconds)
    now = (seconds + 1) * SECOND
    assert abs(fit.to_local(node_clock(now)) - now) < 2_000
    assert abs(fit.to_node(now) - node_clock(now)) < 2_000


def test_a_clock_that_jumps_is_fitted_afresh():
    fit, _ = probed(SECOND, 0, queueing=100)
    fit.add(130 * SECOND, 50 * SECOND + 500, 130 * SECOND + 1000)
    assert fit.to_local(51 * SECOND) == 131 * SECOND


def test_an_echo_of_a_probe_never_sent_is_ignored():
    fit = ClockFit()
    fit.add(9 * SECOND, 0, SECOND)
    assert not fit.ready
