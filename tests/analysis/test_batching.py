from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import sleep

import numpy as np
import pytest

from di_desktop.analysis.batching import Batcher


def doubled(values):
    return [2 * values]


def failing(values):
    raise ValueError(len(values))


def behind_a_busy_device(calls, joins=True):
    """Each call's future, and the sizes of the batches in which they ran."""
    sizes, busy, free = [], Event(), Event()

    def execute(step, inputs):
        busy.set()
        free.wait(30)
        sizes.append(len(inputs[0]))
        return step(*inputs)

    batcher = Batcher(execute, lambda: joins)
    with ThreadPoolExecutor(len(calls) + 1) as pool:
        pool.submit(batcher.run, doubled, [np.zeros(1)])
        busy.wait(30)
        futures = [pool.submit(batcher.run, step, [values]) for step, values in calls]
        while len(batcher._waiting) < len(calls):
            sleep(0.001)
        free.set()
    return futures, sorted(sizes[1:])


def test_like_calls_run_as_one_batch_and_each_gets_its_own_rows():
    inputs = [np.full((1, 2), 1), np.full((3, 2), 2), np.full((2, 2), 3), np.full((1, 5), 4)]
    futures, sizes = behind_a_busy_device([(doubled, values) for values in inputs])
    assert sizes == [1, 6]
    assert [future.result()[0].tolist() for future in futures] == [(2 * values).tolist() for values in inputs]


def test_calls_run_alone_on_a_device_that_gains_nothing_from_batches():
    assert behind_a_busy_device([(doubled, np.ones(1))] * 3, joins=False)[1] == [1, 1, 1]


def test_a_failure_reaches_the_callers_of_its_batch_and_no_other():
    futures, _ = behind_a_busy_device([(failing, np.ones(1)), (doubled, np.ones(1)), (failing, np.ones(2))])
    assert futures[1].result()[0].tolist() == [2]
    for future in futures[::2]:
        with pytest.raises(ValueError, match="3"):
            future.result()
