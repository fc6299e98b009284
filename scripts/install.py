"""Installs the pinned versions into .venv, unless they are there already."""

# An old Python must get as far as the message about its version, so no new syntax is used here.
import argparse
import hashlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
OLDEST, NEWEST = (3, 11), (3, 14)
SUPPORTED = (
    "Retrieval Test needs Python 3.11 to 3.14, on Linux (x86-64 or ARM64, with glibc 2.28 or newer), "
    "Windows (x86-64), or macOS 14 or newer on Apple silicon."
)


def _version(text: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", text)[:2]))


def obstacle() -> str:
    """What this machine has that Torch has no build for, if anything."""
    system, machine = platform.system(), platform.machine()
    if not OLDEST <= _version(platform.python_version()) <= NEWEST:
        return f"Python {platform.python_version()}. Install a supported one, and name it in PYTHON or run this with it"
    if system == "Linux" and machine in ("x86_64", "aarch64"):
        library, version = platform.libc_ver()
        return "" if library == "glibc" and _version(version) >= (2, 28) else "Linux with an older or other C library"
    if system == "Darwin" and machine == "arm64":
        return "" if _version(platform.mac_ver()[0]) >= (14,) else f"macOS {platform.mac_ver()[0]}"
    if system == "Windows":  # By Python's own build, since an x86-64 Python runs on ARM too.
        return "" if sysconfig.get_platform() == "win-amd64" else f"a Python for {sysconfig.get_platform()}"
    return "an Intel Mac, or a Python built for one" if system == "Darwin" else f"{system} on {machine}"


def _pip(*arguments: str, silent: bool = False) -> bool:
    output = subprocess.DEVNULL if silent else None
    return subprocess.call([str(PYTHON), "-m", "pip", *arguments], cwd=ROOT, stdout=output, stderr=output) == 0


def _install_cpu_torch(version: str) -> None:
    """On Linux, PyPI's Torch brings gigabytes of CUDA libraries. Elsewhere it is the CPU build."""
    wanted = f"torch=={version}+cpu"
    # One that is installed stays, whatever its build, so that --gpu need be said only once.
    check = f"import importlib.metadata as m; assert m.version('torch').partition('+')[0] == '{version}'"
    if subprocess.call([str(PYTHON), "-c", check], stderr=subprocess.DEVNULL) == 0:
        return
    if _pip("install", "--no-deps", "--no-index", wanted, silent=True):  # From a folder in PIP_FIND_LINKS.
        return
    if not _pip("install", "--no-deps", "--index-url", CPU_INDEX, wanted):
        sys.exit(
            f"Torch's CPU build could not be installed from {CPU_INDEX}. Check the network, or put its wheel in a "
            "folder and name that in PIP_FIND_LINKS. With --gpu, PyPI's far larger build is taken."
        )


def main(arguments: "list[str] | None" = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extra", nargs="?", choices=["test", "benchmark"])
    parser.add_argument("--gpu", action="store_true", help="On Linux, take Torch's build for NVIDIA cards.")
    options = parser.parse_args(arguments)
    pins, project = ((ROOT / name).read_text(encoding="utf-8") for name in ("constraints.txt", "pyproject.toml"))
    stamp = VENV / f"installed-{options.extra or 'app'}"
    wanted = hashlib.sha256(f"{ROOT}{pins}{project}".encode()).hexdigest()
    if not options.gpu and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    if obstacle():
        sys.exit(f"{SUPPORTED}\nThis is {obstacle()}.")
    on_linux, torch = platform.system() == "Linux", re.findall(r"^torch==(\S+)", pins, re.M)[0]
    if options.gpu and not on_linux:
        sys.exit("--gpu is for Linux. A Mac's build has it already; for Windows, see pytorch.org/get-started.")

    size = "over 3 GB" if options.gpu else "about 560 MB, and takes about 2.3 GB on disk"
    print(f"Installing into .venv. The first time, this downloads {size}.", flush=True)
    has_pip = PYTHON.exists() and _pip("--version", silent=True)
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Python could not make .venv. On Debian and Ubuntu, install python3-venv.")
    if on_linux and not options.gpu:
        _install_cpu_torch(torch)
    # Three signs leave out the CPU build, which is the same version with a suffix.
    build = [f"torch==={torch}"] if options.gpu else []
    package = f".[{options.extra}]" if options.extra else "."
    if not _pip("install", "--constraint", "constraints.txt", *build, "--editable", package):
        sys.exit("The installation stopped, for the reason above. Run this again to go on.")
    stamp.write_text(wanted, encoding="utf-8")


if __name__ == "__main__":
    main()
