"""Tells whether policies have changed, so that a sweep never resumes with runs of their earlier selves."""

import functools
import hashlib
import types
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

EMPTY_CELL = types.CellType()


def code_digest(value: object) -> str:
    """A hash of functions' code and of the values that it names. It is the same in every process."""
    return hashlib.sha256("\0".join(tokens(value, {}, None)).encode(errors="replace")).hexdigest()


def tokens(value: Any, seen: dict[int, object], home: str | None) -> Iterator[str]:
    """`home` is the policy's module. Of a function from elsewhere only its own code counts, not all that it calls."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if value is None or isinstance(value, (str, bytes, int, float, range)):
        yield repr(value)
    elif isinstance(value, (set, frozenset)):
        yield from sorted("".join(tokens(each, dict(seen), home)) for each in value)
    elif id(value) not in seen:
        seen[id(value)] = value  # which keeps its id from being used again
        yield type(value).__qualname__
        if isinstance(value, (types.FunctionType, type)):
            home = home or value.__module__
        for part in parts(value, home):
            yield from tokens(part, seen, home)


def parts(value: Any, home: str | None) -> list[Any]:
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, (list, tuple)):
        return list(value)
    if isinstance(value, types.CodeType):
        return [value.co_code, *value.co_names, *value.co_consts]
    if isinstance(value, types.FunctionType):
        named = [value.__globals__.get(name) for name in names_in(value.__code__)] if value.__module__ == home else []
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != EMPTY_CELL]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *named]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, type) and value.__module__ == home:
        members = [member for name, member in vars(value).items() if callable(member) or not name.startswith("_")]
        return [*members, *value.__bases__]
    if isinstance(value, (type, types.ModuleType, types.BuiltinFunctionType)):
        return [value.__name__]
    if hasattr(value, "__dict__") and home in (None, type(value).__module__):
        return [type(value), vars(value)]
    return [] if " at 0x" in repr(value) else [repr(value)]


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)
