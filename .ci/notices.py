"""Prints the notices of the crates that are compiled into rcc's libraries.

After a change of dependencies, run `python3 .ci/notices.py >LICENSE-THIRD-PARTY`.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

LIBRARIES = "rcc-ffi", "rcc-jni", "rcc-wasm"
TARGETS = (
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "wasm32-unknown-unknown",
)
NOTICE = re.compile("licen[cs]e|copyright|notice", re.IGNORECASE)
PREFACE = """\
rcc's compiled libraries hold code from the projects below. The Apache License 2.0, which most of
them offer, is in LICENSE-APACHE. Their other licences and notices follow the list.

The Rust standard library: MIT OR Apache-2.0
    Copyright The Rust Project Developers. A Rust toolchain has the notices of its parts in
    share/doc/rust/COPYRIGHT-library.html."""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "-q", "--locked"], encoding="utf-8")


def linked() -> list[dict[str, Any]]:
    """What Cargo knows of each crate, of other projects, that a library links on some system."""
    tree = cargo(
        *"tree --edges=normal,no-proc-macro --prefix=none".split(),
        *(f"--package={library}" for library in LIBRARIES),
        *(f"--target={target}" for target in TARGETS),
    )
    names = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    crates = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [c for c in crates if c["source"] and (c["name"], c["version"]) in names]


def notices(crate: dict[str, Any]) -> list[str]:
    root = Path(crate["manifest_path"]).parent
    found = (path for path in root.iterdir() if NOTICE.match(path.name))
    files = sorted(file for path in found for file in (path, *path.glob("*")) if file.is_file())
    return [file.read_text("utf-8").strip() for file in files if "apache" not in file.name.lower()]


def main() -> None:
    lines, owners = [PREFACE], defaultdict(list)
    for crate in linked():
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license']}\n    {crate['repository']}")
        for text in notices(crate):
            owners[text].append(name)
    for text, names in owners.items():
        lines += ["", "=" * 79, *names, "=" * 79, "", text]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
