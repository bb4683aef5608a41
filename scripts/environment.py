"""Make the project's own environment from the lock file, then run a Python module in it.

    python scripts/environment.py [--dev] MODULE [ARGUMENT ...]

It needs nothing but Python 3.11 or newer. `scripts/run` and `scripts/test` call it; on Windows, call it as above.
"""

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".venv-tools"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"

# What Qt loads on Linux, and the Debian or Ubuntu package that has it.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    **{
        f"libxcb-{name}.so.{version}": f"libxcb-{name}{version}"
        for name, version in (
            *(("cursor", 0), ("icccm", 4), ("image", 0), ("keysyms", 1), ("randr", 0), ("render", 0)),
            *(("render-util", 0), ("shape", 0), ("shm", 0), ("sync", 1), ("util", 1), ("xfixes", 0), ("xkb", 1)),
        )
    },
}


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages() -> None:
    missing = {library: package for library, package in LIBRARIES.items() if not loads(library)}
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        missing["a TrueType font"] = "fonts-dejavu-core"
    if not importlib.util.find_spec("ensurepip") and not shutil.which("uv"):
        missing["Python's venv module"] = f"python3.{sys.version_info.minor}-venv"
    if not missing:
        return
    if not shutil.which("apt-get"):
        print(f"somviewer needs these, which were not found. Install them if it fails to start: {', '.join(missing)}")
        return
    print(f"Installing the system packages that somviewer needs: {' '.join(missing.values())}", flush=True)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing.values()], check=True)


def find_uv() -> str:
    """The installer that reads the lock file: the user's own, or else a copy kept in the project."""
    if not (found := shutil.which("uv") or shutil.which("uv", path=TOOLS / PROGRAMS)):
        print("Setting up the installer in .venv-tools", flush=True)
        subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
        subprocess.run([TOOLS / PROGRAMS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return found or str(TOOLS / PROGRAMS / "uv")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"somviewer needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    is_dev = arguments[:1] == ["--dev"]
    try:
        if sys.platform.startswith("linux"):
            install_system_packages()
        is_new = not (ROOT / ".venv").exists()
        sync = [find_uv(), "sync", "--frozen", "--inexact", "--project", str(ROOT)]
        sync += ["--python", sys.executable, "--compile-bytecode"] if is_new else ["--quiet"]
        sync += ["--all-extras"] if is_dev else ["--no-dev", "--extra", "r", "--extra", "geo"]
        subprocess.run(sync, check=True, env=os.environ | {"UV_PROJECT_ENVIRONMENT": str(ROOT / ".venv")})
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The environment could not be set up: {error}")
    command = [str(ROOT / ".venv" / PROGRAMS / "python"), "-m", *arguments[is_dev:]]
    if os.name != "nt":
        sys.stdout.flush()
        os.execv(command[0], command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
