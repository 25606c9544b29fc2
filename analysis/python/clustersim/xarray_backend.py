"""Lets `xarray.open_dataset` open a table: the engine "clustersim"."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendEntrypoint

from .engine import FilePath
from .errors import FormatError, InputError
from .stored import StoredFile
from .sweeps import Sweep
from .trace import Trace


def format_of(path: FilePath) -> str:
    with StoredFile(path) as file:
        return str(file.attrs["format"])


class Backend(BackendEntrypoint):  # type: ignore[misc]
    description = "A table of a clustersim trace or sweep, with names in place of codes"

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        try:
            return isinstance(filename_or_obj, (str, os.PathLike)) and bool(format_of(filename_or_obj))
        except (FormatError, OSError):
            return False

    def open_dataset(self, filename_or_obj: FilePath, *, drop_variables: Iterable[str] | None = None,
                     group: str | None = None) -> xarray.Dataset:
        is_sweep = format_of(filename_or_obj) == "clustersim-sweep"
        file: Sweep | Trace = Sweep(filename_or_obj) if is_sweep else Trace(filename_or_obj)
        with file:
            if group is None:
                raise InputError(f"Name a table with `group`: {', '.join(file.tables)}.")
            described = file.columns(group)
            row = group.strip("/").replace("/", "_") + "_row"
            columns = {name: (row, np.asarray(values), dict(described.loc[name]) if name in described.index else {})
                       for name, values in file.table(group).items()}
        return xarray.Dataset(columns).drop_vars(drop_variables or [], errors="ignore")
