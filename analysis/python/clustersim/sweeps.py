"""Reads the results of a sweep."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .engine import YamlText
from .errors import InputError
from .stored import StoredFile

if TYPE_CHECKING:
    import xarray


class Sweep(StoredFile):
    """The file that `clustersim sweep -o` or `clustersim merge -o` writes."""

    _format = "clustersim-sweep"

    def table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The table "points", "intervals" or "swept". Only these columns are read."""
        with self._reading():
            group = self._group(name)
            table = pd.DataFrame({each: self._column(group[each]) for each in self._chosen(name, columns, list(group))})
        for path in self.table("swept")["column"] if name.strip("/") == "points" else []:
            if path in table and not pd.api.types.is_numeric_dtype(table[path]):
                values = [YamlText(text) if text in ("", "null") or text[0] in "[{" else text for text in table[path]]
                table[path] = pd.Series(values, dtype=object)
        return table

    @property
    def points(self) -> pd.DataFrame:
        """One row for each run."""
        return self.table("points")

    @property
    def intervals(self) -> pd.DataFrame:
        """Each point's means over its replications, with 95% confidence intervals."""
        return self.table("intervals")

    @property
    def dimensions(self) -> list[str]:
        """The columns of `points` that are crossed: "case", if there are cases, and each path of the grid."""
        with self._reading():
            return ["case"] * ("case" in self._group("points")) + self._paths("grid")

    def to_xarray(self, columns: Sequence[str] | None = None) -> "xarray.Dataset":
        """The results over the `dimensions`, a Latin hypercube's "sample", and "replication"."""
        import xarray

        if self.attrs["shard_count"] != 1:
            raise InputError(f"'{self._path}' is one shard of a sweep. Join them with 'clustersim merge' first.")
        described = self.columns("points")
        crossed, by_case, sampled = self.dimensions, self._paths("cases"), self._paths("latin_hypercube")
        design = self.table("points", ["point", "replication", "seed", *crossed, *by_case, *sampled])
        sizes = {name: design[name].nunique(dropna=False) for name in crossed}
        if sampled:
            sizes["sample"] = self.attrs["point_count"] // math.prod(sizes.values())
        sizes["replication"] = self.attrs["replications"]
        shape = tuple(sizes.values())

        def coordinate(name: str, dimension: str) -> tuple[str, Any, dict[str, str]]:
            if math.prod(shape) == len(design):
                axis = list(sizes).index(dimension)
                rows = np.moveaxis(design[name].to_numpy().reshape(shape), axis, 0).reshape(shape[axis], -1)
                if (pd.DataFrame(rows).nunique(axis="columns", dropna=False) == 1).all():
                    return dimension, rows[:, 0], dict(described.loc[name])
            raise InputError(f"The grid of '{self._path}' repeats a value, so it has no coordinates. Use `points`.")

        along = {"seed": "replication", "replication": "replication", **{name: name for name in crossed},
                 **dict.fromkeys(by_case, "case"), **dict.fromkeys(sampled, "sample")}
        coordinates = {name: coordinate(name, dimension) for name, dimension in along.items()}
        variables = {name: (tuple(sizes), values.to_numpy().reshape(shape), dict(described.loc[name]))
                     for name, values in self.table("points", columns).items() if name not in along}
        return xarray.Dataset(variables, coordinates, {key: self.attrs[key] for key in ("name", "fingerprint")})

    def _paths(self, design: str) -> list[str]:
        swept = self.table("swept")
        return list(swept["column"][swept["design"] == design])
