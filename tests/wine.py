"""`./dev windows`: installs a wheel into Windows' Python under Wine, and runs the tests that need no git."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
FOLDER = CHECKOUT / ".clients/windows"
PYTHON = FOLDER / "python"
TESTS = ["tests/test_any_system.py", "tests/guard/shell/test_read.py", "tests/guard/shell/test_powershell.py"]
# pip chooses dependencies for the system that it runs on, so those of Windows are named.
PACKAGES = ["pytest", "hypothesis", "pip", "colorama", "pywin32", "tzdata"]


def run(*command, **env):
    subprocess.run(list(map(str, command)), cwd=CHECKOUT, env=os.environ | env, check=True)


def wine(*command):
    """Windows' Python dies unless all three streams are pipes."""
    path = ";".join(f"Z:{one}" for one in (PYTHON, PYTHON / "Library/bin", PYTHON / "Scripts"))
    env = os.environ | {"WINEPREFIX": str(FOLDER / "prefix"), "WINEDEBUG": "-all", "WINEPATH": path}
    done = subprocess.run(["wine", *map(str, command)], cwd=CHECKOUT, env=env, input=b"", capture_output=True)
    print((done.stdout + done.stderr).decode(errors="replace"), end="")
    if done.returncode:
        sys.exit(done.returncode)


def main():
    if not PYTHON.exists():
        create = ["create", "--quiet", "--yes", "--prefix", PYTHON, "--platform", "win-64", "--channel", "conda-forge"]
        run("micromamba", *create, "python=3.11", CONDA_OVERRIDE_WIN="10")
    if not (FOLDER / "prefix").exists():
        wine("winecfg", "-v", "win10")
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        wheel = next(Path(folder).glob("*.whl"))
        packages, lock = PYTHON / "Lib/site-packages", (CHECKOUT / "requirements.lock").read_bytes()
        if not (FOLDER / "lock").exists() or (FOLDER / "lock").read_bytes() != lock:
            for_windows = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:", "--no-compile"]
            # The lock file's versions, without its hashes: with them pip would want one for the wheel too.
            pinned = subprocess.check_output([sys.executable, "-m", "pip", "freeze", "--exclude-editable"])
            (constraints := Path(folder, "constraints.txt")).write_bytes(pinned)
            options = ["-qqU", "--constraint", constraints, "--target", packages, *for_windows]
            run(sys.executable, "-m", "pip", "install", *options, wheel, *PACKAGES)
            (FOLDER / "lock").write_bytes(lock)
        # Windows' own pip makes hardwon.exe and hardwon-hook.exe.
        again = ["--quiet", "--no-index", "--no-deps", "--force-reinstall", "--no-compile"]
        wine(PYTHON / "python.exe", "-m", "pip", "install", *again, f"Z:{wheel}")
    wine(PYTHON / "python.exe", "-m", "pytest", "-q", "-p", "no:cacheprovider", *(sys.argv[1:] or TESTS))


if __name__ == "__main__":
    main()
