"""Builds the engine and the `clustersim` command with CMake, and puts both in the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.install_scripts import install_scripts
from setuptools.errors import CompileError

HERE = Path(__file__).resolve().parent  # the top of the project has a link to this file
ROOT = HERE.parents[1]


def cmake(*arguments: str | Path) -> None:
    try:
        subprocess.run(["cmake", *arguments], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise CompileError(f"CMake could not build the engine ({error}). It needs the whole of the project's source, "
                           "and the packages that docs/guide/install.md names.") from error


class BuildEngine(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        build = Path(os.environ.get("CLUSTERSIM_BUILD") or ROOT / "build-wheel")
        if not (build / "CMakeCache.txt").exists():
            cmake("-S", ROOT, "-B", build, "-DCLUSTERSIM_TESTS=OFF", "-DCMAKE_UNITY_BUILD=ON",
                  "-DCMAKE_UNITY_BUILD_BATCH_SIZE=24")
        # The build remembers its Python, and may outlast a virtual environment.
        cmake("-DCLUSTERSIM_PYTHON=ON", f"-DPython_EXECUTABLE={os.path.realpath(sys.executable)}", build)
        cores = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        cmake("--build", build, "--parallel", cores, "--target", "clustersim", "_engine")
        staged = Path(self.build_temp).absolute()
        shutil.rmtree(staged, ignore_errors=True)
        cmake("--install", build, "--component", "wheel", "--prefix", staged, "--strip")
        shutil.copytree(staged / "clustersim", Path(self.get_ext_fullpath(extension.name)).parent, dirs_exist_ok=True)


class InstallCommand(install_scripts):  # type: ignore[misc]
    """The command is the program itself. A script would take a hundred times as long to start."""

    def run(self) -> None:
        super().run()
        staged = Path(self.get_finalized_command("build_ext").build_temp)
        os.makedirs(self.install_dir, exist_ok=True)
        self.outfiles.append(shutil.copy(staged / "scripts" / "clustersim", self.install_dir))


setup(package_dir={"": os.path.relpath(HERE)}, ext_modules=[Extension("clustersim._engine", [])],
      cmdclass={"build_ext": BuildEngine, "install_scripts": InstallCommand})
