"""Starts the hook under `python -I -S`, which skips `site` and the installer's wrapper script.

`init` registers it only for an isolated virtual environment that holds the dependencies too.
"""

import os
import sys
from _frozen_importlib_external import spec_from_file_location

_SITE_PACKAGES = __file__.removesuffix("/hardwon/hook/launcher.py")


class _ModuleFinder:
    """Finds Hardwon's own modules without listing their folders, which saves a fifth of Python's start-up time."""

    has_run_site = False

    @classmethod
    def find_spec(cls, name: str, *_: object) -> object:
        if name.partition(".")[0] == "hardwon":
            start = f"{_SITE_PACKAGES}/{name.replace('.', '/')}"
            for path in (f"{start}.py", f"{start}/__init__.py"):
                if os.path.isfile(path):
                    return spec_from_file_location(name, path)
        elif name.partition(".")[0] not in sys.stdlib_module_names and not cls.has_run_site:
            import site  # a dependency may need a .pth file; the usual calls import none

            cls.has_run_site = True
            site.main()
        return None


if __name__ == "__main__":
    sys.path.append(_SITE_PACKAGES)
    sys.meta_path.insert(0, _ModuleFinder)  # type: ignore[arg-type]
    from hardwon.hook.main import main

    main()
