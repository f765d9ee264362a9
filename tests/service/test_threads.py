from threading import Event

from di_desktop.service.threads import Loop
from tests.service.test_service import wait_until


def test_a_call_waits_for_one_step_and_many_wakes_cost_one_more():
    order, has_begun, go_on = [], Event(), Event()

    def step():
        order.append("step")
        has_begun.set()
        assert go_on.wait(30)

    loop = Loop(step)
    loop.wake()
    assert has_begun.wait(30)
    for _ in range(5):
        loop.wake()
    loop.submit(lambda: order.append("call"))
    go_on.set()
    wait_until(lambda: not loop.is_busy)
    loop.close()
    assert order == ["step", "call", "step"]


def test_a_failed_step_is_reported_without_its_text_and_the_loop_lives_on():
    def step():
        raise KeyError("Okafor")

    loop = Loop(step, (failures := []).append)
    for _ in range(2):
        loop.wake()
        wait_until(lambda: not loop.is_busy)
    loop.close()
    assert [("KeyError" in text, "Okafor" in text) for text in map(str, failures)] == [(True, False)] * 2


def test_closing_ends_a_loop_that_always_has_more_work():
    loop = Loop(lambda: True)
    loop.wake()
    loop.close()
    assert not loop.is_busy
