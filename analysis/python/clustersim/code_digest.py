"""Tells whether policies have changed, so that a sweep never resumes with runs of their earlier selves."""

import hashlib
import inspect
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

EMPTY_CELL = types.CellType()
# Python fills these in, some only when they are first needed.
BOOKKEEPING = {"__dict__", "__doc__", "__slotnames__", "__weakref__", "__annotations__", "__firstlineno__", "_abc_impl"}


def code_digest(value: object) -> str:
    """A hash of functions' code and of the values that it names. It is the same in every process."""
    return hashlib.sha256("\0".join(tokens(value, {}, None)).encode(errors="replace")).hexdigest()


def tokens(value: Any, seen: dict[int, object], home: str | None) -> Iterator[str]:
    """`home` is the policy's module. Of a function from elsewhere only its own code counts, not all that it calls."""
    if value is None or isinstance(value, (str, bytes, int, float, range)):
        yield repr(value)
    elif isinstance(value, (set, frozenset)):
        yield from sorted("".join(tokens(each, dict(seen), home)) for each in value)
    elif id(value) not in seen:
        seen[id(value)] = value  # which keeps its id from being used again
        yield type(value).__qualname__
        if home is None and isinstance(value, (types.FunctionType, type)):
            home = value.__module__
        for part in parts(value, home):
            yield from tokens(part, seen, home)


def parts(value: Any, home: str | None) -> list[Any]:
    if type(value) in (list, tuple, dict):
        return list(value.items() if isinstance(value, dict) else value)
    if isinstance(value, np.ndarray):
        return [value.shape, value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()]
    if isinstance(value, types.CodeType):
        return [value.co_code, *value.co_names, *value.co_consts]
    if isinstance(value, types.FunctionType):
        named = [value.__globals__.get(name) for name in names_in(value.__code__)] if value.__module__ == home else []
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != EMPTY_CELL]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *named]
    if isinstance(value, type) and value.__module__ == home:
        return [*value.__bases__, *(member for name, member in vars(value).items() if name not in BOOKKEEPING)]
    if isinstance(value, (type, types.ModuleType, types.BuiltinFunctionType)):
        return [value.__name__]
    # Methods, properties and cached functions.
    if inner := [name for name in ("__func__", "fget", "__wrapped__") if inspect.getattr_static(value, name, None)]:
        return [getattr(value, name, None) for name in (*inner, "__self__")]
    try:
        state = value.__reduce_ex__(4)  # what pickle would store
    except Exception:  # such as a lock or an open file
        state = getattr(value, "__dict__", None)
    pieces = state if isinstance(state, tuple) else [state]
    return [type(value), *(list(piece) if isinstance(piece, Iterator) else piece for piece in pieces)]


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)
