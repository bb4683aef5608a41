"""Make the project's own environment from the lock file, then run a Python module in it.

    python scripts/environment.py [--dev] MODULE [ARGUMENT ...]

It needs nothing but Python 3.11 or newer. `scripts/run`, `scripts/run.pyw` and `scripts/test` use it. Where the lock
has no wheels for this Python or system, it installs other releases that pyproject.toml allows.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".venv-tools"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
VENV = ROOT / ".venv"
PYTHON = VENV / PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "somviewer-stamp"
EXTRAS = ("r", "geo")
ADVICE = (
    "If this Python is very new, an older one will do: `PYTHON=python3.13 scripts/run`, or on Windows "
    "`py -3.13 scripts\\run.pyw`. Otherwise the system is too old or of an unusual kind; see docs/platforms.md."
)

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


def tell(message: str) -> None:
    """On standard error, as standard output is the command's."""
    print(message, file=sys.stderr, flush=True)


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
    if shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")):
        tell(f"Installing the system packages that somviewer needs: {' '.join(missing.values())}")
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        install = f"apt-get -qq update; apt-get -qq install -y --no-install-recommends {' '.join(missing.values())}"
        command = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", install]
        if not subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            return
    # Without the right to install them, the commands that draw nothing still work.
    tell(f"somviewer needs these, which were not found. Install them if it fails to start: {', '.join(missing)}")


def find_uv() -> str:
    """The installer that reads the lock file: the user's own, or else a copy kept in the project."""
    if not (found := shutil.which("uv") or shutil.which("uv", path=TOOLS / PROGRAMS)):
        tell("Setting up the installer in .venv-tools")
        subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
        subprocess.run([TOOLS / PROGRAMS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return found or str(TOOLS / PROGRAMS / "uv")


def uv(*arguments: str | Path, quiet: bool = False) -> subprocess.CompletedProcess[str]:
    """Run the installer on `.venv`. With `quiet`, a failure and its words are returned, not raised and shown."""
    return subprocess.run(
        [find_uv(), *arguments],
        cwd=ROOT,
        env=os.environ | {"UV_PROJECT_ENVIRONMENT": str(VENV), "VIRTUAL_ENV": str(VENV), "NO_COLOR": "1"},
        check=not quiet,
        capture_output=quiet,
        encoding="utf-8",
        errors="replace",
    )


def this_system() -> str:
    if sys.platform == "darwin":
        system = f"macOS {platform.mac_ver()[0]}"
    else:
        system = " ".join([platform.system(), *platform.libc_ver()]).strip()
    return f"Python {platform.python_version()} on {system} ({platform.machine()})"


def wanted_stamp() -> str:
    return hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "uv.lock"))).hexdigest()


def is_ready(is_dev: bool = False) -> bool:
    """Whether `.venv` was completed for today's list of dependencies, and its Python is still there."""
    made = STAMP.read_text("utf-8").splitlines() if STAMP.exists() and PYTHON.exists() else []
    return made[:2] == [wanted_stamp(), str(ROOT)] and (not is_dev or "dev" in made)


def install_what_fits(is_dev: bool) -> None:
    """The newest releases that have wheels for this system. Nothing is compiled, as that seldom works unprepared."""
    import tomllib  # An older Python must get as far as being told that it is too old.

    tell(f"The locked versions do not all exist for {this_system()}. Looking for others that do.")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = list(project["optional-dependencies"] if is_dev else EXTRAS)

    def attempt(extras: list[str], *options: str, quiet: bool = True) -> subprocess.CompletedProcess[str]:
        chosen = [f"--extra={extra}" for extra in extras]
        return uv("pip", "install", "--only-binary=:all:", "-r", "pyproject.toml", *chosen, *options, quiet=quiet)

    if (plain := attempt([], "--dry-run")).returncode:
        if "No solution found" not in plain.stderr:
            sys.exit(f"The environment could not be set up:\n{plain.stderr}")
        # So that the next try can be with another Python.
        shutil.rmtree(VENV)
        names = [re.split(r"[^\w-]", requirement)[0] for requirement in project["dependencies"]]
        lacking = re.search(rf"\b({'|'.join(names)})\b", plain.stderr, re.IGNORECASE)
        sys.exit(
            f"somviewer cannot run with {this_system()}: no release of {lacking[1] if lacking else 'a library'} "
            f"that it can use is built for that.\n{ADVICE}"
        )
    for extra in [extra for extra in extras if attempt([extra], "--dry-run").returncode]:
        tell(f"Leaving out the extra '{extra}', which is not built for this system.")
        extras.remove(extra)
    attempt(extras, "--compile-bytecode", quiet=False)
    uv("pip", "install", "--editable", ".", *(["--group", "dev"] if is_dev else []))


def prepare(is_dev: bool = False) -> None:
    """Make `.venv` or bring it up to date. Exits with a message if that cannot be done."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"somviewer needs Python 3.11 or newer, and this is {platform.python_version()}.")
    try:
        if sys.platform.startswith("linux"):
            install_system_packages()
        if is_ready(is_dev):
            return
        # Clearing it is not safe: under Wine, deleting a link to a Python deletes that Python.
        if (VENV / ("bin" if os.name == "nt" else "Scripts")).exists():
            sys.exit(f"{VENV} was made on another operating system. Delete it from there, or use a second clone.")
        STAMP.unlink(missing_ok=True)
        if is_new := not PYTHON.exists():
            uv("venv", "--quiet", "--clear", "--python", sys.executable, VENV)
        sync = ["sync", "--frozen", "--inexact", "--python", str(PYTHON)]
        product = ["--no-dev", *(f"--extra={extra}" for extra in EXTRAS)]
        if uv(*sync, *product, "--dry-run", "--no-build", "--no-install-project", quiet=True).returncode:
            install_what_fits(is_dev)
        else:
            uv(*sync, *(["--all-extras"] if is_dev else product), "--compile-bytecode" if is_new else "--quiet")
        STAMP.write_text("\n".join([wanted_stamp(), str(ROOT), "dev" if is_dev else ""]), "utf-8")
    except subprocess.CalledProcessError:
        sys.exit("The environment could not be set up. The installer has printed why.")
    except OSError as error:
        sys.exit(f"The environment could not be set up: {error}")


def main(arguments: list[str]) -> int:
    is_dev = arguments[:1] == ["--dev"]
    prepare(is_dev)
    command = [str(PYTHON), "-m", *arguments[is_dev:]]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
