"""The stored notebooks, the course's own index, and the manual's examples."""

import doctest
import re
from urllib.parse import unquote

import nbformat
import pytest

from scripts.course import NOTEBOOKS, ROOT, cells
from scripts.refresh import refresh

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=[path.stem for path in NOTEBOOKS])


@each_notebook
def test_nbval_can_compare_every_stored_cell(path):
    assert not re.search('(?i)nbval[-_]|widget-view|<Figure|"stderr"', path.read_text("utf-8"))
    for cell in cells(path):
        assert cell["cell_type"] != "code" or cell["execution_count"]
        for output in cell.get("outputs", []):
            assert "image/png" not in output.get("data", {}) or output["metadata"]["image/png"]["alt"]
        for link in re.findall(r"\]\(([\w.]+\.ipynb)", cell["source"]):
            assert (path.parent / link).exists()


def test_the_index_leads_to_all_88_questions():
    places = {}
    for path in NOTEBOOKS:
        section = None
        for cell in cells(path):
            headings = (
                re.findall(r"^#+ (.*)", cell["source"], re.MULTILINE)
                if cell["cell_type"] == "markdown"
                else []
            )
            for tag in cell["metadata"].get("tags", []):
                if tag.startswith("answers:"):
                    heading = headings[0] if cell["source"].startswith("#") else section
                    places[tag.removeprefix("answers:")] = f"{path.name}#{heading.replace(' ', '-')}"
            section = headings[-1] if headings else section
    index = set()
    for part in "\n".join(cell["source"] for cell in cells(NOTEBOOKS[0])).split("\n### ")[1:]:
        sheet = part.split("\n")[0].lower().replace("ml and map", "mlmap")
        for label, link in re.findall(r"^\| (.+?) \| \d+ \| \[.*\]\((.+)\) \|$", part, re.MULTILINE):
            assert not label[0].isdigit() or re.search(rf"#Questions?-{label.split(',')[0]}\b", link)
            index.add((sheet, unquote(link)))
    assert len(places) == 88
    assert index == {(question.split("-")[0], place) for question, place in places.items()}


def test_refresh_rewrites_only_changed_notebooks(tmp_path):
    path = tmp_path / "small.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")]), path)
    assert refresh(path) and not refresh(path)
    assert cells(path)[0]["outputs"][0]["data"] == {"text/plain": ["2"]}


@pytest.mark.parametrize("page", ["helpers.md", "your-own-data.md", "estimators.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text("utf-8").replace("\n```", "\n\n```")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page, page, 0))
    assert results.attempted and not results.failed
