import numpy as np
import pytest

from utils.checks import check
from utils.checks._judging import Wrong, expect


def advice(got, right, mistakes=()):
    with pytest.raises(Wrong) as raised:
        expect(got, right, mistakes, "Divide.")
    return str(raised.value)


@pytest.mark.parametrize("digits", [1, 2, 3, 4])
@pytest.mark.parametrize("right", [2 / 9, -2 / 9, 500 / 1.1, [1 / 3, 8, 0]])
def test_a_rounded_answer_is_told_so(right, digits):
    assert "rounded" in advice(np.round(right, digits), right)


def test_a_large_result_may_be_rounded_to_a_whole_number():
    assert "rounded" in advice(455, 500 / 1.1)


@pytest.mark.parametrize(("got", "right"), [(0.23, 2 / 9), (1, 0.8), (0, 0.04), ("x", 0.25)])
def test_a_wrong_answer_is_not_taken_for_a_rounded_one(got, right):
    assert advice(got, right) == "Divide."


def test_a_known_mistake_keeps_its_advice():
    assert advice(0.2, 2 / 9, [(0.2, "That is the other rate.")]) == "That is the other rate."


@pytest.mark.parametrize("exercise", ["2.1", "13.2"])
def test_an_endless_loop_is_stopped_in_a_short_exercise_too(capsys, exercise):
    def endless(*arguments):
        while True:
            arguments = arguments[::-1]

    check(exercise, (endless, "c") if exercise == "13.2" else endless)
    assert "does not seem to end" in capsys.readouterr().out
