import os
import time

from hardwon.base import parallel


def test_slow_work_is_shared_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)

    def work(number):
        time.sleep(0.03)
        return number, os.getpid()

    numbers, processes = zip(*parallel.parallel_map(work, range(20)), strict=True)
    assert numbers == tuple(range(20))
    assert len(set(processes)) > 1


def test_quick_work_stays_in_this_process():
    assert list(parallel.parallel_map(lambda _: os.getpid(), "ab")) == [os.getpid()] * 2
