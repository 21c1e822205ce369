import pytest

from hardwon.base.errors import BadInput
from hardwon.inbox.documents.instructions import MAX_BYTES, draft_rules_from_file


def enforceable_lines(path, root):
    return [line for line in draft_rules_from_file(path, root).lines if line.rules]


def found(folder, text, name="AGENTS.md"):
    (folder / name).write_bytes(text.encode())
    return enforceable_lines(folder / name, folder)


def matchers(lines):
    return [rule.requires or rule.command or rule.paths for line in lines for rule in line.rules]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **Never** use `yarn`.\n- Keep functions small.\n", [["yarn"]]),
        ("Use `pnpm`, not `npm`. Never use `npx`.", [["npm"], ["npx"]]),
        ("Never use `yarn`\nNever use `wget`\n", [["yarn"], ["wget"]]),
        ("Never use `yarn`\nin the release job.\n", []),
        ("Never use `yarn`. Except for the old site.", []),
        ("`dist/` is generated. Do not edit it.", [["dist/"]]),
        ("- Never use `yarn`\n- Do not run `yarn`\n", [["yarn"]]),
        ("- NEVER run: `make deploy`, `make clean`, `wget`", [["make deploy", "make clean", "wget"]]),
        ("## Never\n\n- Run `wget`\n- Edit `gen/`\n\n## Always\n\n- Run `curl`\n", [["wget"], ["gen/"]]),
        ("### 🚫 Don'ts\n\n- Don't use `wget`\n- `yarn`\n", [["wget"], ["yarn"]]),
        ("## Don't\n\n- Use `wget` (use `curl` instead)\n", [["wget"]]),
        ("**Do not edit:**\n\n- `gen/`\n\nUseful:\n\n- `src/`\n", [["gen/"]]),
        ("## Never\n\nThe list is below. Use `curl`.\n", []),
        ("- ❌ `wget`\n- ✅ `curl`\n", [["wget"]]),
        ("## Before committing\n\n- Run `make check`\n", [["make check"]]),
        ("When publishing the site:\n\n- Never use `yarn`\n", []),
        ("Write commit messages in the imperative.", []),
        ("The script does not call `git reset`. Paths are relative to `src/`, not `dist/`.", []),
        ("```\nNever use `yarn`\n```\n\n    Never use `wget`\n\n<!-- Never use `curl` -->\n", []),
        ("---\nnote: Never use `yarn`\n---\nNever use `wget`\n", [["wget"]]),
        ("<!-- hardwon:begin -->\n\n- Never use `yarn`\n\n<!-- hardwon:end -->\n\nNever use `wget`", [["wget"]]),
        ("Use `uv sync --locked`; never `--frozen`.", [["uv sync --frozen"]]),
        ("| Topic | Rule |\n|---|---|\n| Packages | Never use `yarn` |\n| Layout | see below |\n", [["yarn"]]),
        ("| Don't | Do |\n|---|---|\n| `wget` | `curl` |\n", [["wget"]]),
        ("| When | Rule |\n|---|---|\n| Releasing | Never use `yarn` |\n", []),
        ("| Part | Rule |\n|---|---|\n| `site/` | Never use `yarn` |\n", []),
        ("- Never use `yarn`\n  - Exception: the old site\n", []),
        ("---\nglobs: site/**\n---\nNever use `yarn`\n", []),
        ("", []),
    ],
)
def test_only_lines_that_can_be_enforced_are_returned(tmp_path, text, expected):
    assert matchers(found(tmp_path, text)) == expected


def test_a_list_under_ask_first_asks(tmp_path):
    assert [line.rules[0].enforce for line in found(tmp_path, "### Ask first\n\n- Running `helm upgrade`\n")] == ["ask"]


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_line_is_placed_in_its_file(tmp_path, start, newline):
    text = "---\na: b\n---\n# Rules\n\n- Be brief\n- Never use `yarn`\n".replace("\n", newline)
    [line] = found(tmp_path, start + text)
    assert (line.file, line.passage.line, line.passage.text) == (tmp_path / "AGENTS.md", 7, "Never use `yarn`")


def test_imports_are_followed_once(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/shell.md").write_text("Never use `wget`. See @../CLAUDE.md and @git.md.")
    (tmp_path / "docs/git.md").write_text("Never force push")
    (tmp_path / "again.md").symlink_to("docs/shell.md")
    (tmp_path / "loop.md").symlink_to("loop.md")
    (tmp_path / "quoted.md").write_text("Never use `yarn`")

    lines = found(tmp_path, "@docs/shell.md\n@again.md\n@loop.md\n@missing.md\n\nNot `@quoted.md`.\n", "CLAUDE.md")

    assert [line.file.name for line in lines] == ["shell.md", "git.md"]


def test_imports_stay_inside_the_project(tmp_path):
    (tmp_path / "outside.md").write_text("Never use `yarn`")
    root = tmp_path / "project"
    root.mkdir()
    (root / "link.md").symlink_to(tmp_path / "outside.md")

    assert found(root, f"@../outside.md @link.md @{tmp_path}/outside.md") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"x" * (MAX_BYTES + 1), "bytes at most"), (b"ok\ncaf\xe9", "AGENTS.md:2: this is not UTF-8")],
    ids=["large", "latin-1"],
)
def test_an_unusable_file_is_refused_but_an_unusable_import_is_passed_over(tmp_path, content, message):
    (tmp_path / "AGENTS.md").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        enforceable_lines(tmp_path / "AGENTS.md", tmp_path)
    assert matchers(found(tmp_path, "@AGENTS.md\n\nNever use `wget`", "CLAUDE.md")) == [["wget"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Never use `yarn`. Use `pnpm` instead.\n- Keep functions small.\n", ["Keep functions small."]),
        ("Never use `yarn`. Never explain the obvious.", ["Never use `yarn`. Never explain the obvious."]),
        ("This is a shop.\n\n- `src/` - the code\n- Language: Go\n\nSee the wiki.\n\n@docs/more.md\n", []),
        ("When publishing the site:\n\n- Never use `yarn`\n", ["Never use `yarn`"]),
        ("## Code style\n\n- Tabs\n", ["Tabs"]),
        ("Las pruebas van junto al código que prueban.", ["Las pruebas van junto al código que prueban."]),
        ("| When | Rule |\n|-|-|\n| Releasing | Never use `yarn` |\n", ["When: Releasing | Rule: Never use `yarn`"]),
        ("| Path | Purpose |\n|-|-|\n| `src/` | The code |\n", []),
    ],
)
def test_what_directs_the_agent_and_has_no_draft_is_pending(tmp_path, text, expected):
    (tmp_path / "AGENTS.md").write_text(text)
    assert [
        line.passage.text for line in draft_rules_from_file(tmp_path / "AGENTS.md", tmp_path).lines if line.is_pending
    ] == expected


def test_an_import_in_a_table_cell_is_followed(tmp_path):
    (tmp_path / "shell.md").write_text("Never use `wget`")
    assert matchers(found(tmp_path, "| Topic | File |\n|---|---|\n| Shell | @shell.md |\n")) == [["wget"]]
