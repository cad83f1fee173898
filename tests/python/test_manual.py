"""The manual's examples run, its links lead somewhere, and its generated pages are current.

Each page's `sh` and `python` blocks run in order, in one scratch folder. A comment that starts
with `<!-- not run:` on the line above a block leaves it out.
"""

import re
import shutil

import pytest

import generate
from clonal._library import PROTOTYPES
from support import BUILD, ROOT, compile_host, run

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run:[^\n]*\n)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, *languages):
    found = BLOCK.findall(page.read_text())
    return [(kind, code) for skipped, kind, code in found if kind in languages and not skipped]


def pages_with(*languages):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, *languages)]


def squeeze(code):
    return " ".join(code.split())


@pytest.mark.parametrize("page", pages_with("sh", "python"))
def test_the_examples_run(page, everything, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/bin").symlink_to(BUILD / "bin")
    # A page's Python blocks share their variables, so one interpreter drives the whole page.
    lines = ["import subprocess"]
    for kind, code in blocks(page, "sh", "python"):
        shell = f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        lines.append(shell if kind == "sh" else code)
    run("python3", "-c", "\n".join(lines), cwd=tmp_path, env=everything)


@pytest.mark.parametrize("page", pages_with("c", "cpp", "cmake"))
def test_the_c_is_a_program_or_quotes_one(page, installed, tmp_path):
    hosts = squeeze(" ".join(path.read_text() for path in ROOT.glob("examples/[hp]*/*.*")))
    for kind, code in blocks(page, "c", "cpp", "cmake"):
        if "int main(" in code:
            source = tmp_path / f"example.{kind}"
            source.write_text(code)
            run(compile_host(source, tmp_path, installed), cwd=ROOT, env=installed)
        else:
            assert squeeze(code) in hosts


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)]*)\)", BLOCK.sub("", page.read_text()))
    for file, heading in links:
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in anchors(target), f"{file}#{heading}"


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / name).read_text() == generate.PAGES[name](), "run docs/generate.py"


def test_the_c_reference_has_every_function():
    assert set(re.findall(r"^### (\w+)", generate.c_api_page(), re.MULTILINE)) >= set(PROTOTYPES)
