"""Every task in the course: no wrong answer passes, and each listed mistake gets its own advice."""

import ast
import inspect
import re
import signal
from collections import Counter
from contextlib import contextmanager
from functools import wraps
from itertools import chain

import numpy as np
import pytest

from helpers.exercises import judge
from helpers.exercises._argument import Argument
from helpers.exercises._choice import Choice
from helpers.exercises._derivation import Derivation
from helpers.exercises._formula import Formula, Formulas
from helpers.exercises._function import FunctionTask
from helpers.exercises._notation import NotationError
from helpers.exercises._running import as_parts, attempt, quietly
from helpers.exercises._slips import names_in, slips
from helpers.exercises._task import TASKS, typed_lines
from scripts.course import NOTEBOOKS, Kernel, cells

PLACES = [
    (name, path, i)
    for path in NOTEBOOKS
    for i, cell in enumerate(cells(path))
    if "BEGIN SOLUTION" in cell["source"] and cell["cell_type"] == "code"
    for name in re.findall(r'\ncheck\("?(\w+)', cell["source"])
]


def each(*kinds):
    chosen = [place for place in PLACES if isinstance(TASKS.get(place[0]), kinds)]
    return pytest.mark.parametrize(("name", "path", "i"), chosen, ids=[f"{p.stem}-{n}" for n, p, _ in chosen])


def typed_solution(path, i):
    return typed_lines(re.search(r'"""(.*)"""', cells(path)[i]["source"], re.DOTALL)[1])


def every_slip(tree, names):
    return chain(slips(tree), slips(tree, names))


@contextmanager
def time_limit():
    """A slip can make a while loop endless. Interrupt it again and again, as each case catches the error."""

    def interrupt(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def test_every_reference_belongs_to_one_task():
    assert sorted(name for name, _, _ in PLACES) == sorted(TASKS)


def differs(trial):
    got, expected = (as_parts(result, trial.expected) for result in (trial.result, trial.expected))
    return got is None or any(
        a.shape != b.shape or not np.allclose(a, b, rtol=1e-3, atol=1e-6) for a, b in zip(got, expected)
    )


@each(FunctionTask)
def test_no_mutant_of_a_solution_function_passes(name, path, i):
    task, kernel, notebook = TASKS[name], Kernel(), cells(path)
    assert task.random, "a function needs random cases"
    for cell in notebook[: i + 1]:
        if cell["id"] == "imports" or "BEGIN SOLUTION" in cell["source"]:
            kernel.run(cell)
    solution, rng = kernel.names[name], np.random.default_rng(1)
    cases = [tuple(np.array(a) if isinstance(a, list) else a for a in task.random(rng)) for _ in range(100)]
    tree = ast.parse(notebook[i]["source"])
    tree.body = [node for node in tree.body if getattr(node, "name", "") == name]
    caught = 0
    with quietly():
        key = [(case, solution(*case)) for case in cases]
        for case, result in key:
            if task.rules:
                assert all(obeys(*as_parts(result, result), *case) for obeys in task.rules.values())
            else:
                assert not differs(attempt(solution, case, task.reference(*case)))
        for _ in every_slip(tree.body[0], [n for n in names_in(tree) if n not in kernel.names]):
            names = dict(kernel.names)
            try:
                exec(compile(tree, "mutant", "exec"), names)
            except (SyntaxError, ValueError):
                continue
            with time_limit():
                passed = task.passes(names[name])
            caught += not passed
            if passed and not task.rules:
                assert not any(differs(attempt(names[name], *case)) for case in key), ast.unparse(tree)
    assert caught


@each(FunctionTask)
def test_listed_mistakes_get_their_advice(name, path, i):
    task = TASKS[name]
    assert "while " not in inspect.getsource(task.reference).partition("\ndef ")[2]
    for advice, mistake in task.mistakes.items():
        verdict = judge(name, mistake)
        assert not verdict.passed and advice in verdict.message

    @wraps(task.reference)
    def as_lists(*given):
        result = task.reference(*given)
        return (
            [np.asarray(part).tolist() for part in result]
            if isinstance(result, tuple)
            else np.asarray(result).tolist()
        )

    assert judge(as_lists).passed


@each(FunctionTask)
def test_a_function_that_no_slip_explains_still_gets_a_verdict(name, path, i, monkeypatch):
    monkeypatch.setattr("helpers.exercises._function_advice.TOTAL_SECONDS", 0)
    reference = TASKS[name].reference

    def spoilt(*given):
        result = reference(*given)
        first, *rest = result if isinstance(result, tuple) else [result]
        wrong = 0.61 - np.sin(1.37 * np.asarray(first, float))
        return (wrong, *rest) if rest else wrong

    assert judge(name, spoilt).message.startswith("Not yet.")


def wrong_forms(comparison, text):
    """Each mutant of a formula that differs from it at points which the marking does not use."""
    symbols, rng = comparison.symbols, np.random.default_rng(1)
    points, root = [symbols.point(rng) for _ in range(20)], ast.Expression(symbols.parse(text))
    found = set()
    with np.errstate(all="ignore"):
        right = [comparison.value(root.body, point) for point in points]
        for _ in every_slip(root, symbols.names[:4]):
            try:
                same = all(
                    np.allclose(comparison.value(root.body, p), v, rtol=0.01) for p, v in zip(points, right)
                )
            except (NotationError, ValueError):
                same = False
            if not same:
                found.add(ast.unparse(root))
    return sorted(found)


@each(Formula, Formulas)
def test_no_mutant_of_a_formula_passes(name, path, i):
    task, lines = TASKS[name], typed_solution(path, i)
    parts = task.parts.values() if isinstance(task, Formulas) else [task]
    for part, line in zip(parts, lines, strict=True):
        assert part.mark(part.answer).passed
        for mutant in wrong_forms(part.comparison, line.rpartition(": ")[2]):
            assert not part.mark(mutant).passed, mutant
        for advice, mistake in part.mistakes.items():
            assert advice in part.mark(mistake).message


@each(Derivation)
def test_a_slip_in_any_line_of_a_derivation_is_placed_there(name, path, i, rng):
    task, lines = TASKS[name], typed_solution(path, i)
    assert judge(name, task.lines[1:]).passed and not judge(name, task.lines[:1]).passed
    assert judge(name, lines[-1:]).passed == (not task.steps), (
        "only a result that is not given may be jumped to"
    )
    for number, line in enumerate(lines):
        left, equals, right = line.rpartition("=")
        mutants = wrong_forms(task.comparison, right)
        for mutant in rng.permutation(mutants)[:6]:
            verdict = judge(name, [*lines[:number], left + equals + mutant, *lines[number + 1 :]])
            assert not verdict.passed and f"Line {number + 1} " in verdict.message, mutant
    for advice, mistake in task.mistakes.items():
        assert advice in judge(name, f"{task.solve_for} = {mistake}").message


@each(Formula, Formulas, Derivation)
def test_a_cell_leaves_backslashes_alone_and_a_formula_can_be_pasted_back_as_latex(name, path, i):
    assert 'answer = r"""' in cells(path)[i]["source"]
    if isinstance(task := TASKS[name], Formula):
        assert judge(name, judge(name, task.answer).latex).passed


def options(path, i):
    """The lettered list in the Markdown cell before a task."""
    return dict(re.findall(r"^- \*\*([A-Z])\.\*\* (.+)$", cells(path)[i - 1]["source"], re.MULTILINE))


@each(Argument)
def test_an_argument_needs_its_true_steps_and_no_others(name, path, i):
    task, order = TASKS[name], re.findall(r"\w", "".join(typed_solution(path, i)))
    assert task.false and sorted(options(path, i)) == sorted([*task.needs, *task.false])
    assert not judge(name, sorted(task.needs)).passed, "the steps are listed in their right order"
    for step in order:
        assert not judge(name, [other for other in order if other != step]).passed
    for step, why in task.false.items():
        assert why in judge(name, [*order, step]).message


@each(Choice)
def test_each_wrong_option_is_explained(name, path, i):
    task = TASKS[name]
    assert len(task.wrong) >= 2 and sorted(options(path, i)) == sorted([task.right, *task.wrong])
    assert "why" in cells(path)[i]["tags"]
    for letter, why in task.wrong.items():
        assert judge(name, letter).message == f"Not yet. {why}"


def test_neither_length_nor_position_gives_a_choice_away():
    choices = [
        (TASKS[name].right, options(path, i)) for name, path, i in PLACES if isinstance(TASKS[name], Choice)
    ]
    ranks = [sorted(texts, key=lambda letter: len(texts[letter])) for _, texts in choices]
    for strategy in [*"ABCD", 0, -1]:
        guesses = [strategy if isinstance(strategy, str) else rank[strategy] for rank in ranks]
        assert np.mean([guess == right for guess, (right, _) in zip(guesses, choices)]) <= 0.4, strategy


def test_few_questions_rest_on_a_choice_alone():
    other_tasks = Counter()
    for name, path, i in PLACES:
        for tag in cells(path)[i]["tags"]:
            other_tasks[tag] += not isinstance(TASKS[name], Choice)
    questions = {tag: count for tag, count in other_tasks.items() if tag.startswith("checks:")}
    assert len(questions) == 88 and list(questions.values()).count(0) <= 20
