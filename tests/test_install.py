"""What the installer decides. A stand-in records the commands, and fails those that a test names."""

import platform
import shutil
import subprocess
import sysconfig

import pytest

from scripts import install
from tests.support import ROOT

NOT_INSTALLED, NOT_ON_DISK = "importlib.metadata", "--no-index"


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv").mkdir()
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.setattr(install, "VENV", tmp_path / ".venv")

    def run(*arguments, failing=(), system="Linux", machine="x86_64", python="3.12.1", release="14.2", libc="2.36"):
        def call(command, **_):
            if "install" in command:
                run.installs.append(" ".join(command[4:]))
            return int(any(word in " ".join(command) for word in failing))

        run.installs = []
        facts = {"system": system, "machine": machine, "python_version": python}
        for name, value in (facts | {"mac_ver": (release,), "libc_ver": ("glibc", libc)}).items():
            monkeypatch.setattr(platform, name, lambda value=value: value)
        monkeypatch.setattr(sysconfig, "get_platform", lambda: f"win-{machine.lower()}")
        monkeypatch.setattr(subprocess, "call", call)
        install.main(list(arguments))
        return run.installs

    return run


def test_linux_gets_the_cpu_build_first_with_progress_and_only_once(run, capsys):
    *_, torch, rest = run("test", failing=[NOT_INSTALLED, NOT_ON_DISK])
    assert install.CPU_INDEX in torch and torch.endswith("+cpu")
    assert rest == "--constraint constraints.txt --editable .[test]"
    assert " MB" in capsys.readouterr().out
    assert run("test") == []


def test_a_wheel_on_disk_needs_no_index(run):
    torch, _ = run(failing=[NOT_INSTALLED, install.CPU_INDEX])
    assert NOT_ON_DISK in torch and torch.endswith("+cpu")


def test_without_the_cpu_build_nothing_larger_is_taken_in_its_place(run):
    with pytest.raises(SystemExit, match="PIP_FIND_LINKS"):
        run(failing=[NOT_INSTALLED, "+cpu"])
    assert all(command.endswith("+cpu") for command in run.installs)


def test_the_gpu_build_is_taken_when_asked_for_and_then_stays(run):
    run()
    assert ["torch===" in command for command in run("--gpu")] == [True]
    assert ["torch" in command for command in run("test")] == [False]


def test_a_failed_installation_is_tried_again(run):
    with pytest.raises(SystemExit, match="stopped"):
        run(failing=["--editable"])
    assert run()


@pytest.mark.parametrize(("system", "machine"), [("Darwin", "arm64"), ("Windows", "AMD64")])
def test_other_systems_take_torch_from_pypi(run, system, machine):
    assert run(system=system, machine=machine, failing=[NOT_INSTALLED]) == ["--constraint constraints.txt --editable ."]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"python": "3.10.14"}, "Python 3.10.14"),
        ({"python": "3.15.0"}, "Python 3.15.0"),
        ({"system": "Darwin"}, "an Intel Mac"),
        ({"system": "Darwin", "machine": "arm64", "release": "13.6"}, "macOS 13.6"),
        ({"system": "Windows", "machine": "ARM64"}, "a Python for win-arm64"),
        ({"libc": "2.17"}, "Linux with an older"),
        ({"machine": "armv7l"}, "Linux on armv7l"),
    ],
)
def test_an_unsupported_machine_is_told_before_anything_is_installed(run, facts, cause):
    with pytest.raises(SystemExit, match=f"(?s)3.11 to 3.14.*This is {cause}"):
        run(**facts)
    assert run.installs == []
