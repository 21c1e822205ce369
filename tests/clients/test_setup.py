"""Installing and uninstalling, in every client."""

import json
import os
import subprocess

import pytest

from hardwon import clients
from hardwon.base.errors import BadInput
from hardwon.clients import installation
from hardwon.clients.settings.file import JsonDocument

COMMAND_HOOKS = ["claude", "codex", "gemini", "cursor", "copilot"]
every_client = pytest.mark.parametrize("client", clients.NAMES)
command_clients = pytest.mark.parametrize("client", COMMAND_HOOKS)
THEIRS = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint é"}]}], "stop": []}


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "Ann O'Neil é $x/hardwon-hook"
    path.parent.mkdir()
    path.write_text('#!/bin/sh\necho "ran $1"; echo noise >&2; exit 2\n')
    path.chmod(0o755)
    return path


def tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*") if ".git" not in path.parts}


def command_at(path, event=-1):
    entry = list(json.loads(path.read_text(encoding="utf-8"))["hooks"].values())[event][0]
    entry = entry.get("hooks", [entry])[0]
    return entry.get("command") or entry["bash"]


def run(command, root, *folders):
    env = {**os.environ, "PATH": os.pathsep.join([*map(str, folders), "/usr/bin", "/bin"])}
    done = subprocess.run(["/bin/sh", "-c", command], cwd=root, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def settings_file(client, root, content):
    path = root / clients.CLIENTS[client].files[0]
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


@every_client
@pytest.mark.parametrize("shared", [False, True])
def test_twice_doubles_nothing_and_uninstall_leaves_nothing(client, shared, repo, program):
    setup = clients.setup_module(client)
    assert not installation.project_health(client, repo.root).installed
    files = setup.install(repo.root, str(program), shared=shared, mcp=True)
    once = tree(repo.root)
    assert {path for path, content in once.items() if content} == set(files)
    assert str(files[0].relative_to(repo.root)) in clients.HOOK_FILES
    assert (b"Neil" in once[files[0]]) is not shared
    assert setup.is_client_in_use(repo.root)
    assert installation.project_health(client, repo.root).installed
    setup.install(repo.root, str(program), shared=shared, mcp=True)
    assert tree(repo.root) == once
    assert set(setup.uninstall(repo.root)) == set(files)
    assert (tree(repo.root), setup.uninstall(repo.root)) == ({}, [])


@command_clients
@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"version": 1, "hooks": THEIRS, "unknown": [1.50]}),
        json.dumps({"version": 1, "hooks": THEIRS}, indent=4, ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps({"url": "http://a//b"}, indent="\t").replace("\n", "\r\n"),
        '// top\n{\n  /* why */ "model": "x" // last\n}\n',
        '{\n  "version": 1,\n  "hooks": {},\n}\n',
        "{}",
        "{\n  // nothing yet\n}",
    ],
)
def test_the_users_bytes_come_back(client, text, repo, program):
    path = settings_file(client, repo.root, text.encode())
    path.chmod(0o640)
    clients.setup_module(client).install(repo.root, str(program), mcp=True)
    merged = path.read_bytes().decode()
    letters = iter(merged)
    assert all(letter in letters for letter in text)
    assert "\r\n" not in text or merged.count("\n") == merged.count("\r\n")
    assert len(JsonDocument(merged).get("hooks")) >= 6
    clients.setup_module(client).uninstall(repo.root)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (text.encode(), 0o640)


def test_what_the_user_added_beside_our_entries_stays(repo, program):
    (path,) = clients.setup_module("claude").install(repo.root, str(program))
    settings = json.loads(path.read_text(encoding="utf-8"))
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    path.write_text(json.dumps(settings, indent=2))
    clients.setup_module("claude").uninstall(repo.root)
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}


@command_clients
@pytest.mark.parametrize(
    ("content", "line"),
    [(b'{\n"a": 1\n"b": 2}', 3), (b"[]", 1), (b'{\n"hooks": []}', 2), (b'{\n"a": "\xe9"}', 2), (b"{}\n<<<<<<<", 2)],
)
def test_an_unreadable_file_is_refused(client, content, line, repo, program):
    path = settings_file(client, repo.root, content)
    with pytest.raises(BadInput, match=f"{path.name}:{line}: "):
        clients.setup_module(client).install(repo.root, str(program))
    assert clients.setup_module(client).uninstall(repo.root) == []
    assert path.read_bytes() == content


@command_clients
@pytest.mark.parametrize("shared", [False, True])
def test_the_command_never_fails(client, shared, repo, program):
    command = command_at(clients.setup_module(client).install(repo.root, str(program), shared=shared)[0])
    assert run(command, repo.root, *([program.parent] if shared else [])) == (0, f"ran {client}\n")
    program.unlink()
    assert run(command, repo.root) == (0, "")


@command_clients
@pytest.mark.parametrize("shared", [False, True])
def test_the_start_says_that_the_program_is_gone(client, shared, repo):
    command = command_at(clients.setup_module(client).install(repo.root, "/gone/hardwon-hook", shared=shared)[0], 0)
    code, printed = run(command, repo.root)
    (notice,) = json.loads(printed).values()
    assert (code, notice.endswith(f"hardwon init --agent {client}" + " --shared" * shared)) == (0, True)


def test_claudes_shared_entries_stand_back_for_personal_ones(repo, program):
    files = [
        clients.setup_module("claude").install(repo.root, str(program), shared=shared)[0] for shared in (True, False)
    ]
    assert [run(command_at(path), repo.root, program.parent)[1] for path in files] == ["", "ran claude\n"]


@pytest.mark.parametrize("client", clients.NAMES[1:])
def test_a_teammates_init_keeps_shared_entries(client, repo, program):
    clients.setup_module(client).install(repo.root, str(program), shared=True, mcp=True)
    committed = tree(repo.root)
    clients.setup_module(client).install(repo.root, str(program), mcp=True)
    assert tree(repo.root) == committed


@every_client
def test_a_moved_program_is_reported_and_init_mends_it(client, repo, program):
    setup = clients.setup_module(client)
    setup.install(repo.root, "/gone/hardwon-hook", mcp=True)
    assert "/gone/hardwon-hook no longer exists" in installation.project_health(client, repo.root).problems[0]
    setup.install(repo.root, str(program), mcp=True)
    assert not any(b"/gone" in content for content in tree(repo.root).values() if content)
    assert len(installation.project_health(client, repo.root).problems) == {"codex": 2, "openclaw": 1}.get(
        client, 0
    )  # still to be approved


@pytest.mark.parametrize(
    ("client", "change", "problem"),
    [
        ("claude", lambda settings: settings["hooks"].pop("PreToolUse"), "no entry for PreToolUse"),
        ("claude", lambda settings: settings.update(disableAllHooks=True), "disableAllHooks"),
        ("gemini", lambda settings: settings.update(hooksConfig={"disabled": ["hardwon"]}), "hooksConfig"),
    ],
)
def test_health_names_what_stops_the_hooks(client, change, problem, repo, program):
    (path,) = clients.setup_module(client).install(repo.root, str(program))
    change(settings := json.loads(path.read_text(encoding="utf-8")))
    path.write_text(json.dumps(settings))
    assert [problem in found for found in installation.project_health(client, repo.root).problems] == [True]


@pytest.mark.parametrize(
    ("target", "committed", "written"),
    [
        ("../dotfiles/mine.json", False, True),
        ("config/claude.json", True, True),
        ("../dotfiles/settings.json", True, False),
        ("package.json", True, False),
        (".git/settings.json", True, False),
        ("../profile", False, False),
    ],
)
def test_links_are_followed_only_to_settings(target, committed, written, repo, program):
    real, link = repo.write(target, '{"a": 1}'), repo.root / ".claude/settings.local.json"
    link.parent.mkdir()
    link.symlink_to(real)
    if committed:
        repo.git("add", "--force", ".claude")
    if written:
        clients.setup_module("claude").install(repo.root, str(program))
        assert "hardwon-hook" in real.read_text(encoding="utf-8")
        clients.setup_module("claude").uninstall(repo.root)
    else:
        with pytest.raises(BadInput, match="is a link to"):
            clients.setup_module("claude").install(repo.root, str(program))
    assert (link.is_symlink(), real.read_text()) == (True, '{"a": 1}')


def test_a_committed_link_to_a_folder_outside_is_refused(repo, program, home):
    (repo.root / ".opencode").symlink_to(home)
    repo.git("add", ".opencode")
    with pytest.raises(BadInput, match="is a link to"):
        clients.setup_module("opencode").install(repo.root, str(program))
    assert tree(home) == {}


def test_a_plugin_of_the_same_name_is_left_alone(repo, program):
    path = settings_file("opencode", repo.root, b"// my own hardwon plugin")
    with pytest.raises(BadInput, match="not written by Hardwon"):
        clients.setup_module("opencode").install(repo.root, str(program))
    assert (clients.setup_module("opencode").uninstall(repo.root), path.exists()) == ([], True)


@pytest.mark.parametrize("text", ["# mine\nmodel = 'x'", "\ufeff[mcp_servers.a]\r\ncommand = 'a'\r\n"])
def test_codexs_toml_comes_back(text, repo, program):
    path = repo.write(".codex/config.toml", text)
    clients.setup_module("codex").install(repo.root, str(program), mcp=True)
    assert "[mcp_servers.hardwon]" in path.read_text(encoding="utf-8")
    clients.setup_module("codex").uninstall(repo.root)
    assert path.read_bytes() == text.encode()
