"""Puts the C library and its header in the wheel, and their sources in the source distribution."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = {"darwin": "librcc.dylib", "win32": "rcc.dll"}.get(sys.platform, "librcc.so")
LICENCES = "LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"
# Cargo reads the manifest of every member, even to build one.
WORKSPACE = "Cargo.toml Cargo.lock benches crates include tests/interop vectors".split()

GLIBC = os.environ.get("RCC_GLIBC") if sys.platform == "linux" else None
"""The oldest glibc that the wheel must run on, such as 2.17."""


def output(*command: str, folder: Path | None = None) -> str:
    if shutil.which(command[0]) is None:
        raise RuntimeError(f"building rcc needs {command[0]} on the PATH: see https://rustup.rs")
    return subprocess.check_output(command, cwd=folder, encoding="utf-8").strip()


def build_library(workspace: Path) -> Path:
    """Runs Cargo, with Zig as its linker for an older glibc than this machine's."""
    command = ["cargo", "build"]
    if GLIBC:
        host = output("rustc", "--print=host-tuple")
        command = ["cargo", "zigbuild", f"--target={host}.{GLIBC}"]
    command += "--release --locked -p rcc-ffi --message-format=json-render-diagnostics".split()
    records = map(json.loads, output(*command, folder=workspace).splitlines())
    files = (Path(name) for record in records for name in record.get("filenames", ()))
    return next(file for file in files if file.name == LIBRARY)


def given_library(file: Path, header: Path) -> Path:
    """Refuses a file with which the package could not be imported."""
    try:
        library = ctypes.CDLL(str(file))
        for name in re.findall(r"\b(rcc_\w+)\([^)]*\);", header.read_text(encoding="utf-8")):
            getattr(library, name)
    except (OSError, AttributeError) as cause:
        raise RuntimeError(
            f"RCC_LIBRARY must be the absolute path of a {LIBRARY} built from this source: {cause}"
        ) from None
    return file.resolve()


def platform() -> str:
    """The platform in the wheel's tag."""
    if sys.platform == "darwin":
        # Python's own may be "universal2", where Rust builds for one processor.
        release = output("rustc", "--print=deployment-target").partition("=")[2].split(".")
        minor = release[1] if release[0] == "10" else 0
        is_arm = output("rustc", "--print=host-tuple").startswith("aarch64")
        return f"macosx_{release[0]}_{minor}_{'arm64' if is_arm else 'x86_64'}"
    name = sysconfig.get_platform()
    return re.sub(r"\W", "_", name.replace("linux", f"manylinux_{GLIBC}") if GLIBC else name)


def sources(workspace: Path) -> list[Path]:
    """The files that Cargo needs. Links only repeat others, and Windows could not unpack them."""
    roots = [workspace / name for name in (*WORKSPACE, *LICENCES, "README.md")]
    paths = (path for root in roots for path in (root, *root.rglob("*")))
    return [path for path in paths if path.is_file() and not path.is_symlink()]


class Bundle(BuildHookInterface[Any]):
    """Bundles the library that RCC_LIBRARY names, or else a new build."""

    def dependencies(self) -> list[str]:
        return ["cargo-zigbuild", "ziglang"] if GLIBC and self.target_name == "wheel" else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, included = Path(self.root), build_data["force_include"]
        workspace = root / "rust" if (root / "PKG-INFO").exists() else root.parents[1]
        if self.target_name == "sdist":
            for file in sources(workspace):
                included[str(file)] = str("rust" / file.relative_to(workspace))
            return

        header, given = workspace / "include" / "rcc.h", os.environ.get("RCC_LIBRARY")
        if given and GLIBC:
            raise RuntimeError("RCC_GLIBC needs a build of its own, so unset RCC_LIBRARY")
        library = given_library(root / given, header) if given else build_library(workspace)
        for name, file in (LIBRARY, library), (header.name, header):
            if version == "editable":
                link = root / "src" / "rcc" / name
                link.unlink(missing_ok=True)
                # Links take a privilege on Windows.
                (shutil.copy if os.name == "nt" else os.symlink)(file, link)
            else:
                included[str(file)] = f"rcc/{name}"
        if version != "editable":
            included.update({str(workspace / name): f"rcc/{name}" for name in LICENCES})
        # ctypes ties the wheel to a platform, but to no version of Python.
        build_data.update(pure_python=False, tag=f"py3-none-{platform()}")
