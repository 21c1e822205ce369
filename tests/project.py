"""A scratch git repository, driven through the real front doors."""

import json
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent


class Project:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        project = cls(root.resolve())
        project.git("init", "--initial-branch=main")
        return project

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file
