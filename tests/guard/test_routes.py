"""A rule holds through the project's scripts, carriers and MCP tools, and spares the route that it recommends."""

import json

import pytest

from tests.project import Project

SCRIPTS = {
    "ship": "npm run build && npm run upload",
    "upload": "wrangler deploy",
    "build": "tsc && echo wrangler deploy > notes.txt",
    "prerelease": "wrangler deploy",
    "release": "echo done",
    "cf": "wrangler",
    "all": "run-s build up*",
    "a": "npm run b",
    "b": "npm run a",
    "broken": "wrangler deploy )",
    "test": "pytest",
}
MAKEFILE = """\
TOOL ?= wrangler
.PHONY: check
check: lint test
lint:
\t-ruff check .
test:
\t@pytest $(ARGS)
lenient:
\t-pytest
ship: check
\t$(TOOL) \\
\t  deploy
again:
\t$(MAKE) ship
site:
\tcd web && npm run publish:site
ifdef PROD
maybe:
\twrangler deploy
endif
"""
JUSTFILE = 'tool := "wrangler"\nalias s := ship\n\nlook:\n  ls\n\nship verb="deploy": look\n  @{{ tool }} {{verb}}\n'


@pytest.fixture
def project(project: Project):
    project.commit(
        {
            "package.json": json.dumps({"scripts": SCRIPTS, "devDependencies": {"wrangler": "4"}}),
            "web/package.json": json.dumps({"name": "@shop/web", "scripts": {"publish:site": "wrangler deploy"}}),
            "Makefile": MAKEFILE,
            "justfile": JUSTFILE,
            "mise.toml": '[tasks.up]\nrun = ["wrangler deploy"]\n[tasks.ship]\ndepends = ["up"]\n',
            "pyproject.toml": '[tool.poe.tasks]\nup = "wrangler deploy"\nship = ["up"]\n',
            "src/app.py": "",
        }
    )
    return project


BREACHES = [
    *("npm run ship", "pnpm ship", "yarn release", "bun run upload", "npm run cf -- deploy", "npm run all"),
    *("cd src && npm run ship", "npm --prefix web run publish:site", "pnpm --filter @shop/web publish:site"),
    *("npm run publish:site -w web", "pnpm -r run publish:site", "make ship", "make -j4 again", "make site"),
    *("just ship", "just s", "mise run ship", "uv run poe ship", "ssh -p 22 db 'cd app && wrangler deploy'"),
    *("ssh db <<E\nwrangler deploy\nE", "docker exec -it -u root app wrangler deploy", "op run -- npm run ship"),
    *("docker compose -f a.yml exec -T app sh -c 'wrangler deploy'", "kubectl -n a exec pod -- wrangler deploy"),
    *("doppler run --command 'wrangler deploy'", "rtk wrangler deploy", "./vendor/bin/sail npx wrangler deploy"),
]
INNOCENT = [
    *("npm run build", "npm ship", "npm run a", "npm run broken", "npm run cf -- dev", "npm run missing", "make"),
    *("make -n ship", "make ship TOOL=echo", "make maybe", "just", "just ship dev", "just --list", "ssh db make ship"),
    *("cd web && npm run ship", "ssh wrangler deploy", "docker exec wrangler deploy", "echo npm run ship"),
]


def test_a_ban_holds_by_every_route_and_stops_nothing_else(project):
    project.rule("no-deploy", "enforce: deny\ncommand: wrangler deploy", "Never deploy, not even with `npm run ship`")
    talk = project.conversation()
    assert [line for line in BREACHES if talk.bash(line).decision != "deny"] == []
    assert [line for line in INNOCENT if talk.bash(line).decision] == []
    assert "`npm run ship` runs `wrangler deploy`." in talk.bash("npm run ship").reason


@pytest.mark.parametrize(
    ("fields", "title", "spared", "stopped"),
    [
        (
            "command: php artisan",
            "It broke the container. Use ssh",
            "ssh a php artisan x",
            "docker exec a php artisan x",
        ),
        ("command: wrangler", "Not by hand", "npm run upload", "make ship"),
        ("command: pytest", "Use `make test`, not pytest", "make check", "pytest"),
        ("command: pytest\nexamples: {pass: [uv run pytest]}", "No bare pytest", "npm test", "pytest -x"),
        ("command: wrangler deploy", "Never deploy by hand. Run `pnpm ship`", "npm run ship", "make ship"),
        ("command: wrangler deploy\nunless: make ship", "Never deploy by hand", "make again", "npm run ship"),
        ("command: wrangler deploy\nexamples: {pass: [make ship]}", "Not by hand", "make ship", "just ship"),
        ("command: php artisan", "Never run artisan outside the container", "sail artisan x", "ssh a php artisan x"),
        (
            "command: php artisan\nexamples: {pass: [docker compose exec app php artisan migrate]}",
            "Not on the host",
            "docker exec app php artisan db:seed",
            "php artisan migrate",
        ),
    ],
)
def test_the_recommended_route_is_spared(project, fields, title, spared, stopped):
    project.rule("route", f"enforce: deny\n{fields}", title)
    talk = project.conversation()
    assert (talk.bash(spared).decision, talk.bash(stopped).decision) == ("", "deny")


def test_a_variant_of_the_recommended_script_is_spared(project):
    scripts = {"test": "bun test src", "test:unit": "bun test unit", "all": "bun test"}
    project.commit({"package.json": json.dumps({"scripts": scripts})})
    project.rule("route", "enforce: deny\ncommand: bun test", "Use `bun run test`, not `bun test`")
    assert [project.conversation().bash(f"bun run {name}").decision for name in scripts] == ["", "", "deny"]


def test_paths_in_scripts_and_on_other_hosts_are_not_judged(project):
    project.rule("notes", "enforce: deny\npaths: notes.txt")
    talk = project.conversation()
    lines = ("npm run build", "ssh db 'rm notes.txt; git clean -fdx'", "docker exec a sh -c 'echo > notes.txt'")
    assert [talk.bash(line).decision for line in (*lines, "op run -- rm notes.txt")] == ["", "", "", "deny"]


def test_a_script_or_a_container_meets_a_requirement(project):
    project.rule("tested", "enforce: deny\ncommand: git commit\nrequires: pytest")
    talk = project.conversation()
    counts = {"make test": True, "make lenient": False, "npm test": True, "ssh ci pytest": False, "make": True}
    counts |= {"docker compose exec app pytest": True, "docker exec -d app pytest": False}
    for line, is_met in counts.items():
        project.write("src/app.py", line)
        assert (talk.bash(f"{line} && git commit -am x").decision == "") == is_met, line
        talk.ran(line)
        assert (talk.bash("git commit -am x").decision == "") == is_met, line


def test_a_huge_makefile_costs_only_itself(project):
    project.rule("no-deploy", "enforce: deny\ncommand: wrangler deploy")
    project.write("Makefile", "".join(f"t{n}: t{n + 1} t{n + 2}\n\techo wrangler deploy\n" for n in range(5000)))
    talk = project.conversation()
    assert (talk.bash("make t0").decision, talk.bash("make t0; wrangler deploy").decision) == ("", "deny")


def test_the_proof_names_the_scripts(project):
    assert "upload (package.json)" in project.cli("teach", "Never run `wrangler deploy`", "--dry-run").stdout


def test_mcp_tools_are_the_act_that_they_perform(project):
    project.rule("src", "enforce: deny\npaths: src/**")
    project.rule("env", "enforce: deny\nmatch: [{when: read, paths: .env}]")
    project.rule("no-deploy", "enforce: deny\ncommand: [wrangler deploy, git commit]")
    project.rule("servers", "enforce: deny\nmatch: [{tool: ['mcp:supabase:*', 'mcp:my-srv:*', subagent]}]")
    talk, edits = project.conversation(), [{"oldText": "", "newText": "x"}]
    for tool, given, decision in [
        ("mcp__filesystem__write_file", {"path": "src/a.py", "content": "x"}, "deny"),
        ("mcp__filesystem__edit_file", {"path": "src/app.py", "edits": edits}, "deny"),
        ("mcp__filesystem__edit_file", {"path": "src/app.py", "edits": edits, "dryRun": True}, ""),
        ("mcp__filesystem__move_file", {"source": "src/app.py", "destination": "app.py"}, "deny"),
        ("mcp__filesystem__read_multiple_files", {"paths": ["a", ".env"]}, "deny"),
        ("mcp__desktop-commander__start_process", {"command": "npm run ship"}, "deny"),
        ("mcp__serena__create_text_file", {"relative_path": "src/a.py", "content": ""}, "deny"),
        ("mcp__git__git_commit", {"repo_path": ".", "message": "x"}, "deny"),
        ("mcp__github__delete_file", {"owner": "a", "repo": "b", "path": "src/app.py"}, ""),
        ("run_in_terminal", {"command": "wrangler deploy"}, "deny"),
        ("create_file", {"filePath": "src/a.py", "content": ""}, "deny"),
        ("mcp__plugin_supabase_supabase__execute_sql", {}, "deny"),
        ("mcp__my_srv__go", {}, "deny"),
        ("Workflow", {}, "deny"),
    ]:
        assert talk.tries(tool, **given).decision == decision, (tool, given)


def test_what_an_unknown_mcp_tool_writes_holds_the_turn(project):
    project.rule("src", "enforce: deny\npaths: src/**")
    talk = project.conversation()
    talk.say("Go")
    talk.tries("mcp__other__save", name="app")
    project.write("src/app.py", "x = 1")
    talk.finishes()
    assert "src/app.py" in talk.stop().reason


def test_what_powershell_prints_of_a_file_of_secrets_is_not_kept(project):
    talk = project.conversation()
    talk.tries("PowerShell", command=r"gc .\.env; exit 1")
    talk.finishes("COLOUR=ultramarine", code=1)
    with project.store() as store:
        assert "ultramarine" not in "".join(store.db.iterdump())
