"""The examples in the README and the manual run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.resources import resource

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """Python blocks, and the `somviewer` lines of shell blocks but for those that wait or need a cluster."""
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            yield code
        else:
            lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
            yield from (
                words[1:]
                for words in lines
                if words[:1] == ["somviewer"] and not {"--follow", "--scheduler"} & {*words}
            )


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, qapp, tmp_path, monkeypatch):
    shutil.copytree(resource("examples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    run_examples(examples(page), page.name)


def run_examples(found, page):
    names = {}
    for example in found:
        if isinstance(example, str):
            exec(compile(example, page, "exec"), names)
        else:
            assert main(example) == 0, example


def test_links_and_pictures_exist():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 30
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_public_function_is_in_the_manual():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in sv.__all__ if name.islower() and name not in text] == []
