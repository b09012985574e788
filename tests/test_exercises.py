import numpy as np
import pytest

from helpers.exercises import check, judge
from helpers.exercises.marking import EXERCISES


def verdict(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return judge(answer)


@pytest.mark.parametrize("name", [name for name in EXERCISES if not EXERCISES[name].rules])
def test_typical_wrong_answers_fail_and_are_explained(name):
    right = EXERCISES[name].reference
    assert verdict(name, lambda *given: np.asarray(right(*given)).tolist()).passed
    wrong = EXERCISES[name].mistakes | {
        "sign is flipped": lambda *given: -right(*given),
        "always 3 times": lambda *given: 3 * right(*given),
        "off by +1": lambda *given: right(*given) + 1,
        "Wrong shape": lambda *given: [right(*given)] * 2,
        "returns nothing": lambda *given: None,
        "raised ZeroDivisionError": lambda *given: 1 / 0,
    }
    for advice, function in wrong.items():
        result = verdict(name, function)
        assert not result.passed and advice in result.message


def loss(coef, x, y):
    score = coef[0] + x @ coef[1:]
    return np.logaddexp(0, score) - y * score


def in_place(A, c, start, learning_rate, steps):
    start -= learning_rate * A @ (start - c)
    return start


@pytest.mark.parametrize(
    ("name", "function", "advice"),
    [
        ("negative_log_likelihood", lambda *given: loss(*given).mean(), "mean where a sum"),
        ("negative_log_likelihood", loss, "add them up"),
        ("negative_log_likelihood", lambda *given: np.log(np.exp(loss(*given))).sum(), "not finite"),
        ("entropy_in_bits", lambda p: -p @ np.log(p), "in nats"),
        ("entropy_in_bits", lambda p: -p @ np.log2(p), "count as 0"),
        ("most_likely_rate", lambda counts, dt: counts.mean(), "factor dt"),
        ("climb_quadratic", in_place, "changed its argument start"),
        ("most_likely_rate", lambda counts, dt: "three", "returned a str"),
        ("uncorrelated_table", lambda size: np.eye(size), "total 1"),
        ("uncorrelated_table", lambda size: np.eye(size) / size, "are correlated"),
        ("uncorrelated_table", lambda size: np.eye(size)[[0] * size] / size, "less information"),
        ("no_such_exercise", max, "No exercise"),
    ],
)
def test_diagnoses(name, function, advice):
    result = verdict(name, function)
    assert not result.passed and advice in result.message


def test_a_right_answer_passes_despite_a_harmless_overflow():
    assert verdict("logistic_gradient", lambda coef, X, s: X.T @ (s / (1 + np.exp(s * (X @ coef))))).passed


def test_a_stub_gets_one_friendly_line(capsys):
    def entropy_in_bits(p):
        raise NotImplementedError

    check(entropy_in_bits)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("Not attempted yet")
