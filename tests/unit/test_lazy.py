from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from utils.common.lazy import lazy


class Meeting:
    def __init__(self, barrier):
        self.barrier, self.n_computed = barrier, 0

    @lazy
    def place(self):
        self.n_computed += 1
        return self.barrier.wait(timeout=20)


def test_two_instances_compute_at_the_same_time_and_each_only_once():
    barrier = Barrier(2)
    meetings = [Meeting(barrier), Meeting(barrier)]
    with ThreadPoolExecutor(2) as threads:
        places = list(threads.map(lambda meeting: meeting.place, meetings))
    assert sorted(places) == [0, 1] and places == [meeting.place for meeting in meetings]
    assert [meeting.n_computed for meeting in meetings] == [1, 1]
