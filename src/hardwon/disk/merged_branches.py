"""Whether a branch's own work has reached the default branch: by a merge, a fast-forward, a rebase or a squash.

After a fast-forward a branch looks like one with no commits yet, so its own commits are read from the reflog.
"""

from hardwon.disk import git

_MADE_HERE = ("commit:", "commit (amend):", "cherry-pick:", "revert:", "am:")
_IDENTITY = "--format=%at %s"  # what a rebase keeps of a commit
_DEPTH = "--max-count=2000"
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")


def landed(root: str, branch: str) -> str:
    """The last commit that was made on the branch, if all its work is in the default branch; otherwise empty."""
    name, defaults = _default(root)
    if not defaults or branch == name or not (own := _last_own_commit(root, branch)):
        return ""
    tip = f"refs/heads/{branch}" if _exists(root, f"refs/heads/{branch}") else own
    return own if any(_holds(root, default, own, tip) for default in defaults) else ""


def _default(root: str) -> tuple[str, list[str]]:
    """Returns the default branch's name, and its refs here and on the remote."""
    remote = _ask(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    for name in filter(None, (remote, "main", "master", _ask(root, "config", "init.defaultBranch"), "trunk")):
        if refs := [ref for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if _exists(root, ref)]:
            return name, refs
    return "", []


def _last_own_commit(root: str, branch: str) -> str:
    if _exists(root, f"refs/heads/{branch}"):
        return next((commit for commit, did in _reflog(root, f"refs/heads/{branch}") if did.startswith(_MADE_HERE)), "")
    # A deleted branch takes its reflog along, but HEAD's still says what was made while it was checked out.
    on_it = False
    for commit, did in _reflog(root, "HEAD"):
        if did.startswith("checkout: moving from "):
            on_it = did.startswith(f"checkout: moving from {branch} to ")
        elif on_it and did.startswith(_MADE_HERE):
            return commit
    return ""


def _holds(root: str, default: str, own: str, tip: str) -> bool:
    merged = set(_ask(root, "log", _IDENTITY, _DEPTH, default, "--").splitlines())
    ahead = _ask(root, "log", _IDENTITY, _DEPTH, "--no-merges", f"{default}..{tip}", "--").splitlines()
    if merged.issuperset([_ask(root, "log", _IDENTITY, "-1", own, "--"), *ahead]):
        return True
    squashed = _patch_ids(root, _ask(root, "diff", *_PLAIN_DIFF, f"{default}...{tip}", "--"))
    since = ("log", "--patch", *_PLAIN_DIFF, "--format=commit %H", "--max-count=200", f"{tip}..{default}", "--")
    return bool(squashed) and squashed <= _patch_ids(root, _ask(root, *since))


def _patch_ids(root: str, patches: str) -> set[str]:
    return {line.split()[0] for line in (git.output(root, "patch-id", stdin=patches + "\n") or "").splitlines()}


def _reflog(root: str, ref: str) -> list[list[str]]:
    """Returns each commit of a ref's log, and what led to it, newest first."""
    lines = _ask(root, "log", "--walk-reflogs", "--format=%H %gs", _DEPTH, ref, "--").split("\n")
    return [line.split(" ", 1) for line in lines if " " in line]


def _exists(root: str, ref: str) -> bool:
    return git.output(root, "show-ref", "--verify", "--quiet", ref) is not None


def _ask(root: str, *args: str) -> str:
    return (git.output(root, *args) or "").strip()
