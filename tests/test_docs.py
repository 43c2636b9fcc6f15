"""The manual's commands run as shown, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from flows.commands import app
from tests.samples import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "examples" / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, language):
    return [token.content for token in parsed(page) if token.type == "fence" and token.info == language]


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", "").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(PROJECT).as_posix())


def run_beside_examples(command, folder):
    shutil.copytree(PROJECT / "examples", folder / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


@pages_with("sh")
def test_shell_commands_exit_as_the_page_says(page, tmp_path):
    script = []
    for line in commands(page, "sh"):
        status = marked[1] if (marked := re.search(r"# exits with (\d)", line)) else 0
        script += [
            line,
            f"[ $? = {status} ] || {{ echo WRONG STATUS: {shlex.quote(line)}; exit 1; }}",
        ]
    result = run_beside_examples(["bash", "-c", "\n".join(script)], tmp_path)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    result = run_beside_examples([sys.executable, "-c", "\n".join(blocks(page, "python"))], tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


@pages_with("console")
def test_commands_that_need_a_network_or_never_end_have_real_flags(page):
    for line in commands(page, "console"):
        if line.startswith("$ flow "):
            command, arguments = typer.main.get_command(app), shlex.split(re.split("[>|&]", line)[0], comments=True)[2:]
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context("flow", arguments)


def anchors(page):
    tokens = parsed(page)
    titles = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_links_lead_to_a_file_and_a_heading(page):
    children = [child for token in parsed(page) for child in token.children or ()]
    for link in filter(None, (child.attrGet("href") or child.attrGet("src") for child in children)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
