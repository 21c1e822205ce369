import pytest

MISSING = "bash: line 1: pytest: command not found"
NO_MODULE = "ImportError while importing '/home/a/tests/test_x.py'.\nE   ModuleNotFoundError: No module named 'shop'"
FAILING = "FAILED tests/test_x.py::test_total - assert 1 == 2\n1 failed in 0.12s"


def offered(project, steps):
    """What a later conversation is told when it meets the first step's error."""
    chat = project.conversation()
    for step in steps:
        if isinstance(step, str):
            chat.writes(step, "x")
            chat.finishes()
        else:
            chat.ran(*step)
    return project.conversation().ran(*steps[0]).context


@pytest.mark.parametrize(
    "steps",
    [
        [("pytest", MISSING, 127), ("uv run pytest", "3 passed")],
        [("pytest -q", MISSING, 127), ("ls", "a"), ("which pytest", "", 1), ("python -m pytest -q", "3 passed")],
        [("pytest 2>&1 | tail -5", NO_MODULE), ("PYTHONPATH=. pytest 2>&1 | tail -5", "3 passed")],
        [("pytest", NO_MODULE, 2), ("PYTHONPATH=. pytest", FAILING, 1)],
        [("pytest", MISSING, 127), ("uv run pytest", "sh: 1: uv: not found", 127), (".venv/bin/pytest", "3 passed")],
        [("pytest", NO_MODULE, 2), *[("ls", "a")] * 9, *["shop/core/a.py"] * 9, ("PYTHONPATH=. pytest", FAILING, 1)],
        [("pytest", MISSING, 127), ("uv run pytest tests/ -x", "1 passed")],
        [("pip install a", "error: externally-managed-environment", 1), ("uv pip install a", "ok")],
        [("npm run lint", "sh: eslint: command not found", 127), ("pnpm run lint", "ok")],
        [("python a.py", "zsh: command not found: python", 127), ("python3 a.py", "ok")],
        [("npm run test", 'npm error Missing script: "test"', 1), ("npm run test:unit", "ok")],
        [("git push", "fatal: The current branch x has no upstream branch.", 128), ("git push -u origin x", "ok")],
        [("./run.sh -a", "bash: ./run.sh: Permission denied", 126), ("bash ./run.sh -a", "ok")],
        [("docker-compose up", "docker-compose: command not found", 127), ("docker compose up", "ok")],
    ],
)
def test_the_fix_is_told_when_the_error_comes_again(project, steps):
    assert f"`{steps[-1][0]}` got past it" in offered(project, steps)


@pytest.mark.parametrize(
    "steps",
    [
        [("pytest", FAILING, 1), "a.py", ("pytest", "3 passed")],
        [("pytest", FAILING, 1), ("uv run pytest -x", "3 passed")],
        [("pytest", NO_MODULE, 2), "shop/__init__.py", ("uv run pytest", "3 passed")],
        [("pytest", NO_MODULE, 2), ("sed -i s/a/b/ pyproject.toml", ""), ("uv run pytest", "3 passed")],
        [("pytest", NO_MODULE, 2), "a.py", ("pytest --maxfail=1", "3 passed")],
        [("pytest", NO_MODULE, 2), "a.py", ("pytest", "3 passed"), ("uv run pytest", "3 passed")],
        [("make", "ld: error: undefined symbol", 2), "a.c", ("CC=clang make", "ok")],
        [("pytest", NO_MODULE, 2), ("pytest tests/test_other.py", "1 passed")],
        [("pytest", NO_MODULE, 2), ("pytest --version", "9.0")],
        [("pytest", NO_MODULE, 2), ("pytest 2>&1 | tail -1", "1 error")],
        [("pytest", NO_MODULE, 2), ("uv run pytest", NO_MODULE, 2)],
        [("pytest", MISSING, 127), ("pip install pytest", "ok"), ("python -m pytest", "3 passed")],
        [("pytest", MISSING, 127), ("git status", "clean")],
        [
            ("pip install a", "error: externally-managed-environment", 1),
            ("pip install --break-system-packages a", "ok"),
        ],
        [("mypy src", "bash: mypy: command not found", 127), ("ruff check src", "ok")],
        [("flake8 .", "bash: flake8: command not found", 127), ("black .", "ok")],
        [("ruff check .", "Found 3 errors.", 1), ("ruff check . --fix", "Fixed 3")],
        [("python a.py", "Traceback:\nKeyError: 'name'", 1), "b.py", ("uv run python a.py", "ok")],
        [("cat a.txt", "cat: a.txt: No such file or directory", 1), ("cat src/a.txt", "x")],
        [("cat build.log | tail", MISSING), ("cat -n build.log | tail", "x")],
    ],
)
def test_what_is_no_fix(project, steps):
    assert offered(project, steps) == ""


def test_three_conversations_make_a_proposal_that_waits_for_review(project):
    for number, shell in enumerate(("bash: line 1", "/bin/bash: line 7", "bash")):
        assert project.run("learn")["proposals"] == []
        chat = project.conversation()
        assert bool(chat.ran("pytest", f"{shell}: pytest: command not found", 127).context) == bool(number)
        chat.ran("uv run pytest", "3 passed")
    (proposal,) = project.run("learn")["proposals"]
    assert ("uv run pytest" in proposal["title"] + proposal["body"], proposal["origin"]) == (True, "failure")
    assert project.run("list")["items"] == []
