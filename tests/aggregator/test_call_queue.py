"""Jobs for the service's thread keep their order, and only urgent ones wake it."""

from contextlib import closing
from select import select

from coview.runtime.call_queue import CallQueue


def test_a_job_that_is_not_urgent_wakes_nobody_and_is_still_done_first():
    with closing(CallQueue()) as calls:
        for _ in range(2):
            done = []
            calls.post(lambda done=done: done.append("soon"), urgent=False)
            assert not select([calls.bell], [], [], 0)[0]
            answer = calls.post(done.copy)
            assert select([calls.bell], [], [], 0)[0]
            calls.serve()
            assert answer.result(0) == ["soon"]
        alone = calls.post(lambda: "done", urgent=False)
        calls.serve()
        assert alone.result(0) == "done"
