"""How ./dev installs packages, on a PATH that holds only stand-ins for the system's tools."""

import shutil
import subprocess

import pytest

LACKS_HDF5 = 'case "$*" in *libhdf5-dev | *catch2) exit 1 ;; *) printf installed ;; esac'


@pytest.fixture
def dev_build(root, tmp_path):
    def run(tools):
        (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
        for name, script in {"nproc": "echo 2", "cmake": "", **tools}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        command = [shutil.which("bash"), root / "dev", "build"]
        done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    return run


def test_it_installs_nothing_when_nothing_is_missing(dev_build):
    assert dev_build({"apt-get": "echo apt-get", "dpkg-query": "printf installed"}) == ""


def test_root_installs_only_what_the_build_lacks(dev_build):
    said = dev_build({"apt-get": "", "env": 'echo "$*"', "dpkg-query": LACKS_HDF5, "id": "echo 0"})
    assert "--no-install-recommends libhdf5-dev\n" in said


def test_another_user_goes_through_sudo(dev_build):
    said = dev_build({"apt-get": "exit 1", "sudo": 'echo "sudo $*"', "dpkg-query": LACKS_HDF5, "id": "echo 1000"})
    assert "sudo apt-get update" in said and "--no-install-recommends libhdf5-dev\n" in said


def test_without_sudo_it_gives_the_command(dev_build):
    said = dev_build({"apt-get": "exit 1", "dpkg-query": LACKS_HDF5, "id": "echo 1000"})
    assert "apt-get install libhdf5-dev\n" in said


def test_without_apt_it_names_the_packages(dev_build):
    assert "libyaml-cpp-dev libhdf5-dev" in dev_build({})
