"""Build the course as a static site from the stored notebooks. It needs npm, to fetch MathJax.

uv run --group book scripts/build_book.py FOLDER [--pdf]
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import unquote

from sphinx.cmd.build import build_main

ROOT = Path(__file__).resolve().parents[1]
MATHJAX = "mathjax@3.2.2"


def book_link(match: re.Match[str]) -> str:
    """JupyterLab names a section by its heading, and the book by a lower-case slug of it."""
    return ".ipynb#" + re.sub(r"[^\w-]", "", unquote(match[1]).lower())


def stage_notebook(path: Path, destination: Path) -> None:
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["metadata"].pop("tags", None)
        cell["source"] = re.sub(r"\.ipynb#([^)]+)", book_link, "".join(cell["source"]))
        cell["source"] = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", cell["source"])
        for output in cell.get("outputs", []):
            if picture := output.get("metadata", {}).pop("image/png", None):
                cell["metadata"]["mystnb"] = {
                    "image": {"alt": picture["alt"], "width": f"{picture['width']}px"}
                }
                del output["data"]["text/plain"]  # the summary is for the tests
    destination.write_text(json.dumps(notebook), "utf-8")


def fetch_mathjax(static: Path) -> None:
    """Copy MathJax into the site, so that the mathematics needs no network."""
    npm = shutil.which("npm")
    if npm is None:
        sys.exit("The book needs npm, which comes with Node.js, to fetch MathJax.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([npm, "pack", "--silent", MATHJAX], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            for name, copy in ("es5/tex-svg-full.js", "mathjax.js"), ("LICENSE", "mathjax-licence.txt"):
                file = package.extractfile(f"package/{name}")
                assert file is not None
                (static / copy).write_bytes(file.read())


def stage(source: Path) -> None:
    """Lay out the book's pages as they lie in the repository, so that their links still work."""
    shutil.copytree(ROOT / "book", source)
    shutil.copytree(ROOT / "docs", source / "docs")
    for folder in "data", "notebooks":
        (source / folder).mkdir()
    for name in "README.md", "CHANGELOG.md", "data/README.md":
        shutil.copy(ROOT / name, source / name)
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        stage_notebook(path, source / "notebooks" / path.name)
    fetch_mathjax(source / "_static")


def sphinx(builder: str, source: Path, output: Path) -> None:
    if build_main(
        ["-q", "-W", "-E", "-b", builder, "-d", str(source.parent / builder), str(source), str(output)]
    ):
        sys.exit("The book has warnings or errors, which are listed above.")


def print_pdf(page_path: Path, pdf: Path) -> None:
    sys.path.insert(0, str(ROOT))
    from scripts.browser import chromium

    with chromium() as page:
        page.goto(page_path.as_uri(), timeout=300_000)
        page.evaluate("MathJax.startup.promise")
        margin = "16mm"
        page.pdf(
            path=pdf,
            format="A4",
            margin={"top": margin, "bottom": margin, "left": margin, "right": margin},
            print_background=True,
            outline=True,
            tagged=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template='<div class="pageNumber" style="font-size: 8px; margin: auto"></div>',
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pdf", action="store_true", help="also print likelihood-lab.pdf, with Chromium")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        stage(source)
        sphinx("html", source, chosen.folder)
        if chosen.pdf:
            sphinx("singlehtml", source, Path(scratch, "single"))
            print_pdf(Path(scratch, "single/index.html"), chosen.folder / "likelihood-lab.pdf")
    print(f"Open {chosen.folder / 'index.html'}")


if __name__ == "__main__":
    main()
