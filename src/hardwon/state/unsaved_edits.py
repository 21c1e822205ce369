"""The copy of a rule that `edit` opens in the editor. It stays until it is saved, so that nothing typed is lost."""

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model.strings import checksum


def begin(workspace: Workspace, slug: str, version: str, text: str) -> str:
    """The path of a new copy."""
    name = f"{slug.rpartition('/')[2][:60]}.{os.urandom(3).hex()}{_ending(slug, version)}"
    files.write_atomic(path := os.path.join(workspace.private_folder("edits"), name), text, follow=False)
    return path


def latest(workspace: Workspace, slug: str, version: str) -> str:
    """The last copy that was made of this version of the rule and never saved, or empty."""
    folder = os.path.join(workspace.private, "edits")
    paths = [os.path.join(folder, name) for name in files.listing(folder, _ending(slug, version))]
    return max((path for path in paths if not os.path.islink(path)), key=os.path.getmtime, default="")


def _ending(slug: str, version: str) -> str:
    return f".{checksum(slug, version)[:8]}.md"
