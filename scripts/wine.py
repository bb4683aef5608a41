"""Run the Windows build under Wine: the main job from the wheel, and then the tests.

    python scripts/wine.py [PYTEST ARGUMENT ...]
    python scripts/wine.py --python [ARGUMENT ...]     only this, with the Windows Python

It needs `micromamba` and Debian's `wine wine64 gcc-mingw-w64-x86-64-win32 xvfb xauth`, and was written for Wine 8.
Everything goes into `.venv-wine`. Each run installs the checkout's wheel there afresh.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, find_uv

HOME = ROOT / ".venv-wine"
PYTHON, PREFIX, WORK = HOME / "python", HOME / "prefix", HOME / "work"
VERSION = "3.12"
# The window of the lock's PySide6 aborts on Wine 8.
QT = "6.9.3"
COMPILER = "x86_64-w64-mingw32-gcc"
# A hang under Wine is silent, so every call has a limit, in seconds.
STEP_LIMIT, TESTS_LIMIT = 600, 3600
MAIN_JOB = (
    "train penguins.csv -o penguins.som.h5",
    "quality penguins.som.h5 penguins.csv",
    "plot penguins.som.h5 penguins.csv -o penguins.png",
    "report penguins.som.h5 penguins.csv -o penguins.html",
)
# These two read the source tree, which is left behind so that the tests import the wheel.
LEFT_OUT = ("--ignore=tests/test_structure.py", "--ignore=tests/test_packaging.py")
# Qt's warnings of what Wine lacks would fail every test of the window.
EXCUSED = "--override-ini=qt_log_ignore=DpiAwareness|DpiScaling|monitor interface|OpenType support"
# Windows' clock ticks 64 times a second. Dask waits for equal readings, which Wine's finer clock never gives.
# And Wine 8 lacks CopyFile2, which shutil does without.
AT_START = """import _winapi, time
del _winapi.CopyFile2
time.time = lambda fine=time.time: fine() * 64 // 1 / 64
time.monotonic = lambda fine=time.monotonic: fine() * 64 // 1 / 64
"""
SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No crash dialog, no offer to download Mono or Gecko, and Microsoft's C runtime where the Python brings it.
    "WINEDLLOVERRIDES": "winedbg.exe=d;winemenubuilder.exe=d;mscoree,mshtml=;ucrtbase=n,b",
    "WINEPATH": f"Z:{PYTHON};Z:{PYTHON}/Library/bin".replace("/", "\\"),
}


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True, timeout=STEP_LIMIT)


def wine(*command: str | Path, folder: Path = HOME, limit: int = STEP_LIMIT) -> None:
    """Run a Windows program. Its streams are pipes, since Python cannot start on some of Wine's other handles."""
    limited, pipe = ["timeout", "--foreground", "--kill-after=10", str(limit), "wine", *command], subprocess.PIPE
    with subprocess.Popen(
        limited, cwd=folder, env=os.environ | SETTINGS, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, bufsize=0
    ) as process:
        process.stdin.close()
        while output := process.stdout.read(4096):
            os.write(sys.stdout.fileno(), output)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def make_python() -> None:
    if not (PYTHON / "python.exe").exists():
        source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
        run("micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, *source, f"python={VERSION}")
    # Wine 8 cannot answer this module's queries, and `platform` does without it.
    (PYTHON / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    (PYTHON / "Lib" / "sitecustomize.py").write_text(AT_START)


def install_packages() -> None:
    uv, pins = [find_uv(), "--quiet"], HOME / "pins.txt"
    run(*uv, "export", "--frozen", "--all-extras", "--no-hashes", "--no-emit-project", "--output-file", pins)
    pins.write_text(re.sub(r"^(pyside6-essentials|shiboken6)==\S+", rf"\1=={QT}", pins.read_text(), flags=re.MULTILINE))
    # setuptools would pack whatever an earlier build has left here.
    shutil.rmtree(ROOT / "build", ignore_errors=True)
    run(*uv, "build", "--wheel", "--clear", "--out-dir", HOME / "wheel")
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION]
    target += ["--target", str(PYTHON / "Lib" / "site-packages"), "--reinstall-package", "somviewer"]
    run(*uv, "pip", "install", *target, "--requirements", pins, *(HOME / "wheel").glob("*.whl"))


def make_prefix() -> None:
    system = PREFIX / "drive_c" / "windows" / "system32"
    libraries = {source: system / f"{source.stem}.dll" for source in (ROOT / "scripts" / "wine_libraries").glob("*.c")}
    if all(library.exists() for library in libraries.values()):
        return
    wine("wineboot", "--init")
    wine("winecfg", "-v", "win10")
    for source, library in libraries.items():
        run(COMPILER, "-shared", "-o", library, source)


def stage() -> None:
    """A folder with what the tests read, and without the source."""
    shutil.rmtree(WORK, ignore_errors=True)
    for name in ("docs", "resources", "scripts", "tests"):
        shutil.copytree(ROOT / name, WORK / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "CHANGELOG.md", "pyproject.toml", "resources/examples/penguins.csv"):
        shutil.copy(ROOT / name, WORK)


def main(arguments: list[str]) -> int:
    if missing := [name for name in ("micromamba", "wine", COMPILER, "xvfb-run") if not shutil.which(name)]:
        sys.exit(f"Not found: {', '.join(missing)}.\n\n{__doc__}")
    if not os.environ.get("DISPLAY"):
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"]
        os.execvp(screen[0], [*screen, sys.executable, __file__, *arguments])
    python = PYTHON / "python.exe"
    try:
        make_python()
        install_packages()
        make_prefix()
        stage()
        if arguments[:1] == ["--python"]:
            wine(python, *arguments[1:], folder=WORK, limit=TESTS_LIMIT)
            return 0
        for command in MAIN_JOB:
            print(f"somviewer {command}", flush=True)
            wine(python, "-m", "somviewer", *command.split(), folder=WORK)
        wine(python, "-m", "pytest", *LEFT_OUT, EXCUSED, *arguments, folder=WORK, limit=TESTS_LIMIT)
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(str(error))
    finally:
        subprocess.run(["wineserver", "--kill"], env=os.environ | SETTINGS, check=False, timeout=STEP_LIMIT)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
