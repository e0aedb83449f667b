"""The C library, declared to ctypes from the rcc.h that lies beside it."""

import ctypes
import re
import sys
from pathlib import Path
from typing import Any

_FILE = {"darwin": "librcc.dylib", "win32": "rcc.dll"}.get(sys.platform, "librcc.so")
# CDLL releases the GIL during each call.
library = ctypes.CDLL(str(Path(__file__).with_name(_FILE)))

_SOURCE = Path(__file__).with_name("rcc.h").read_text(encoding="utf-8")
_CODE = re.sub(r"/\*.*?\*/|\b(?:const|struct) ", "", _SOURCE, flags=re.DOTALL)

RCC = {
    name: int(number) << int(shift or 0)
    for name, number, shift in re.findall(r"\bRCC_(\w+) [=( ]*(\d+)(?!\.)(?: << (\d+))?", _CODE)
}
"""The integer constants, by their names less the prefix."""

TYPES: dict[str, Any] = {
    "void": None,
    "char *": ctypes.c_char_p,
    "rcc_status": ctypes.c_int32,
    **dict.fromkeys(re.findall(r"\(\*(rcc_\w+)\)", _CODE), ctypes.c_void_p),
    **{name: getattr(ctypes, f"c_{name}") for name in ("bool", "int", "double", "size_t")},
    **{f"{name}_t": getattr(ctypes, f"c_{name}") for name in ("int32", "uint32", "uint64")},
}
"""The types and the structs, by their names in C."""


def _type(name: str) -> Any:
    return ctypes.c_void_p if "*" in name and name not in TYPES else TYPES[name]


def _variables(text: str) -> list[tuple[str, Any]]:
    """The names and types of a list of fields or parameters."""
    return [
        (name, _type(kind.strip()) * int(length) if length else _type(kind.strip()))
        for kind, name, length in re.findall(r"(\w+ \**)(\w+)\[?(\d*)", text)
    ]


for _name, _fields in re.findall(r"typedef (\w+) \{(.*?)\}", _CODE, re.DOTALL):
    # A struct's `owner` keeps alive what it points into.
    _members = {"_fields_": _variables(_fields), "__slots__": ("owner",)}
    TYPES[_name] = type(_name, (ctypes.Structure,), _members)
for _result, _name, _parameters in re.findall(r"^(\w+ \**)(rcc_\w+)\(([^)]*)", _CODE, re.MULTILINE):
    _function = getattr(library, _name)
    _function.restype = _type(_result.strip())
    _function.argtypes = [kind for _, kind in _variables(_parameters)]
