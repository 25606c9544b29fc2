"""The clustersim simulator of GPU clusters: its runs, studies and sweeps, and plots of them."""

import importlib
from typing import TYPE_CHECKING

from .errors import Error, FormatError, InputError, PolicyError, ProgramError, ScenarioWarning
from .policies import Job, JobQueue, JobState, NodeGroup, PlacementShape, RandomStream, Replica, Request, Vacancy
from .studies import capacity, choose, compare, explain, scale, simulate, topology, tune

if TYPE_CHECKING:
    from . import plot
    from .running import run, sweep
    from .sweeps import Sweep
    from .trace import Trace
else:
    def __getattr__(name: str) -> object:
        """These load pandas or Matplotlib, which would take each of Dask's workers longer than a small sweep does."""
        if name == "plot":
            return importlib.import_module(".plot", __name__)
        if name in ("run", "sweep", "Sweep", "Trace"):
            return getattr(importlib.import_module(".running", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

__version__ = "0.1.0"

__all__ = ["Error", "FormatError", "InputError", "Job", "JobQueue", "JobState", "NodeGroup", "PlacementShape",
           "PolicyError", "ProgramError", "RandomStream", "Replica", "Request", "ScenarioWarning", "Sweep", "Trace",
           "Vacancy", "capacity", "choose", "compare", "explain", "plot", "run", "scale", "simulate", "sweep",
           "topology", "tune"]
