"""Each notebook in a student's hands: cells run again, sliders moved to their ends, and no task done yet."""

import builtins
import itertools
import json
import re
import symtable
from collections import Counter

import pytest

from helpers._course.cells import headings
from helpers._course.editions import exercise_edition
from helpers.display._summaries import coverage
from scripts.course import NOTEBOOKS, Kernel, cells, positions

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=[path.stem for path in NOTEBOOKS])


def is_task(cell):
    return "BEGIN SOLUTION" in cell["source"] and cell["cell_type"] == "code"


@pytest.fixture(scope="class", params=NOTEBOOKS, ids=[path.stem for path in NOTEBOOKS])
def after_run_all(request):
    kernel, notebook = Kernel(), cells(request.param)
    printed = [kernel.run(cell) for cell in notebook]
    return kernel, notebook, printed, list(kernel.explorers)


class TestWorkedEdition:
    def test_every_solution_and_every_printed_check_passes(self, after_run_all):
        _, notebook, printed, _ = after_run_all
        for cell, said in zip(notebook, printed):
            assert not is_task(cell) or said.startswith("Correct"), cell["id"]
            assert not re.search(r"\bFalse\b|\bnan\b|Using the course's", said), cell["id"]

    def test_any_cell_can_be_run_again_with_the_same_result(self, after_run_all):
        kernel, notebook, printed, _ = after_run_all
        for cell, said in reversed(list(zip(notebook, printed))):
            assert kernel.run(cell) == said, cell["id"]

    def test_sliders_work_and_the_data_fill_the_frame_at_their_ends(self, after_run_all):
        assert after_run_all[3]
        for figure in after_run_all[3]:
            starts = {control: control.value for control in figure.controls.values()}
            ends = {control: [positions(control)[i] for i in (0, -1)] for control in starts}
            assert_filled(figure)
            for control, values in ends.items():
                pictures = []
                for control.value in values:  # noqa: B020
                    assert_filled(figure)
                    pictures.append(bytes(figure.picture.value))
                assert pictures[0] != pictures[1], f"{control.description} changes nothing"
                control.value = starts[control]
            for corner in itertools.product(*ends.values()):
                for control, value in zip(ends, corner):
                    control.value = value
                assert figure.problem.value == ""


def assert_filled(figure):
    assert figure.problem.value == ""
    with figure.frame():
        for axis in coverage(figure.canvas.figure):
            where = {name: control.value for name, control in figure.controls.items()}
            assert axis.outside < 0.25 and not 0 < axis.span < 0.2, f"{axis} at {where}"


class TestExerciseEdition:
    @each_notebook
    def test_runs_from_top_to_bottom_with_no_task_done(self, path):
        edition = exercise_edition(json.loads(path.read_bytes()), path.name)
        assert "SOLUTION" not in json.dumps(edition)
        kernel, tasks = Kernel(), {cell["id"] for cell in cells(path) if is_task(cell)}
        for cell in cells(edition):
            said = kernel.run(cell)
            assert said.startswith("Not attempted yet") == (cell["id"] in tasks), cell["id"]
            assert not re.search(r"\bFalse\b|\bnan\b|Using your", said), cell["id"]


def globals_read(table):
    own = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced() and symbol.is_global()
    }
    return own.union(*map(globals_read, table.get_children()))


@each_notebook
def test_a_name_that_cells_share_is_set_in_one_cell(path):
    tables = [
        symtable.symtable(c["source"], c["id"], "exec") for c in cells(path) if c["cell_type"] == "code"
    ]
    bound = [
        {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()} for table in tables
    ]
    shared = set().union(*(globals_read(table) - own for table, own in zip(tables, bound)))
    functions = [child for table in tables for child in table.get_children()]
    for _ in range(3):  # a shared function shares whatever it reads
        shared = shared.union(*(globals_read(child) for child in functions if child.get_name() in shared))
    times = Counter(name for own in bound for name in own)
    assert not {name for name in shared - set(dir(builtins)) if times[name] > 1}


@each_notebook
def test_each_task_has_hints_and_then_a_solution(path):
    notebook = cells(path)
    assert not any(re.fullmatch(r"[\d-]+|cell-?\d+|[0-9a-f]{8}", cell["id"]) for cell in notebook)
    for i, cell in enumerate(notebook):
        assert is_task(cell) == any(tag == "task" or tag.startswith("checks:") for tag in cell["tags"]), cell[
            "id"
        ]
        if is_task(cell):
            hints, solution = notebook[i + 1 : i + 3]
            assert "hints" in hints["tags"] and 2 <= hints["source"].count("<details>") <= 3, cell["id"]
            assert "solution" in solution["tags"] and solution["source"].startswith("**Solution.**"), cell[
                "id"
            ]
            *_, title = (found for c in notebook[:i] if c["cell_type"] == "markdown" for found in headings(c))
            assert re.fullmatch(r"[A-Za-z0-9 :,-]+", title), "the link to a solution needs a plain heading"
        for tag in cell["tags"]:
            if tag.startswith("answers:"):
                assert re.match(r"#+ [A-Za-z0-9 :,-]+\n", cell["source"]), "a link needs a plain heading"
                assert any(tag.replace("answers", "checks") in later["tags"] for later in notebook[i:])
        if "**Notice**" in cell["source"]:
            assert {"notice", "solution"} & set(cell["tags"]), (
                f"{cell['id']} answers a prediction in the open"
            )


def run_with(number, old, new):
    """Change one parameter where it is written, run every cell, and return the variables and each cell's text."""
    (path,) = (path for path in NOTEBOOKS if path.name.startswith(number))
    notebook, kernel = cells(path), Kernel()
    assert sum(cell["source"].count(old) for cell in notebook) == 1
    said = {cell["id"]: kernel.run(cell | {"source": cell["source"].replace(old, new)}) for cell in notebook}
    assert not re.search(r"\bFalse\b|\bnan\b", "".join(said.values()))
    return kernel.names, said


def test_the_limit_law_holds_for_another_truth():
    names, _ = run_with("09", "[-1.0, 2.0, 1.0]", "[0.5, -0.4, 0.3, 1.0]")
    weights = names["refits"][800].coef[:, 1]
    assert weights.mean() == pytest.approx(-0.4, abs=0.02)
    assert weights.std() == pytest.approx(names["predicted_sd"][800], rel=0.1)


def test_the_simulated_risk_follows_another_class():
    _, said = run_with("14", "stats.norm(3, 1.5)", "stats.norm(1, 2)")
    by_formula, by_simulation = map(float, re.findall(r"\d\.\d+", said["risk-check"]))
    assert [by_formula, by_simulation] == pytest.approx([0.295] * 2, abs=0.006)  # 0.4 * 0.5 + 0.6 * 0.159
