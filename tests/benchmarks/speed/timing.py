"""Times two things by turns, so that both meet the same machine."""

import time

import numpy as np


def by_turns(*jobs, rounds=9, seconds=0.1):
    """Each job's median CPU time a call."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            began, calls = time.thread_time(), 0
            while not calls or time.thread_time() - began < seconds:
                job()
                calls += 1
            taken.append((time.thread_time() - began) / calls)
    return [float(np.median(taken)) for taken in times]


def ms(seconds):
    return f"{seconds * 1000:.3g} ms"
