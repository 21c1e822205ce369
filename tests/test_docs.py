import json
import os
import re
import shlex
import subprocess
import sys

import click
import pytest
import yaml
from markdown_it import MarkdownIt

from hardwon.base import command_table
from hardwon.base.rule import DEFAULTS
from hardwon.cli import frame
from hardwon.cli.main import hardwon
from hardwon.guard import examples
from hardwon.rules import configfile, rulefile
from tests import docs
from tests.project import BIN

BESIDE = ("README.md", "SECURITY.md", "CONTRIBUTING.md", "benchmarks/README.md", "evals/README.md")
PAGES = [*(docs.ROOT / name for name in BESIDE), *sorted((docs.ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(docs.ROOT)))


def text_of(name):
    return (docs.ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(page):
    """Each fenced block's language and text, and whether a comment above it says what it needs that a test lacks."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    for before, token in zip([tokens[0], *tokens], tokens, strict=False):
        if token.type == "fence":
            yield token.info, token.content, before.content.startswith("<!-- needs")


def parse(line):
    _, name, arguments = command_table.resolve_alias(shlex.split(line, comments=True)[1:])
    command = hardwon.get_command(None, name)
    if isinstance(command, click.Group):
        command = command.commands[arguments.pop(0)]
    return command.make_context(name, arguments, obj=frame.Invocation())


@every_page
def test_the_examples_run(page, project):
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for language, text, needs_more in blocks(page):
        ours = [line for line in text.replace("\\\n", "").splitlines() if line.startswith("hardwon ")]
        if language == "markdown":
            assert examples.failing_examples(rulefile.parse(text, "example", page.name)[0]) == []
        elif language == "json":
            assert json.loads(text)
        elif needs_more:
            assert all(map(parse, ours))
        elif language == "python" or (language == "sh" and ours):
            command = [sys.executable, "-c", text] if language == "python" else ["bash", "-ec", text]
            done = subprocess.run(command, cwd=project.root, env=env, input="", capture_output=True, text=True)
            assert done.returncode == 0, text + done.stderr
    assert project.faults() == ""


@every_page
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []


def test_the_command_reference_is_the_real_commands():
    assert text_of("commands.md").endswith(docs.reference()), "run `python -m tests.docs`"


def test_the_tables_of_fields_are_the_real_fields():
    assert "| `paths`† |" in text_of("rules.md")
    assert text_of("rules.md") == docs.with_field_tables(text_of("rules.md")), "run `python -m tests.docs`"


def test_the_github_workflow_annotates_a_branch(project):
    (workflow,) = [
        yaml.safe_load(text) for language, text, _ in blocks(docs.ROOT / "docs/sharing.md") if language == "yaml"
    ]
    project.rule("todo", "enforce: deny\ncontent: TODO")
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.commit({"a.py": "x\nTODO\n"})
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "GITHUB_BASE_REF": "main"}
    step = ["bash", "-ec", workflow["jobs"]["hardwon"]["steps"][-1]["run"]]
    done = subprocess.run(step, cwd=project.root, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout.partition(",title")[0]) == (4, "::error file=a.py,line=2")


def test_every_setting_field_and_check_is_documented(project):
    for key, default in configfile.DEFAULTS.items():
        assert f"| `{key}` | `{json.dumps(default)}` |" in text_of("config.md")
    assert [name for name in DEFAULTS if f"`{name}`" not in text_of("rules.md")] == []
    checks = project.run("doctor")["report"]["checks"]
    assert [check["id"] for check in checks if f"`{check['id']}`" not in text_of("measuring.md")] == []
