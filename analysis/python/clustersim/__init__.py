"""The clustersim simulator of GPU clusters: its runs, studies and sweeps, and plots of them."""

from . import plot
from .errors import Error, FormatError, InputError, PolicyError, ProgramError, ScenarioWarning
from .policies import Job, JobQueue, JobState, NodeGroup, PlacementShape, RandomStream, Replica, Request, Vacancy
from .running import run, simulate, sweep
from .studies import capacity, choose, compare, explain, scale, topology, tune
from .sweeps import Sweep
from .trace import Trace

__version__ = "0.1.0"

__all__ = ["Error", "FormatError", "InputError", "Job", "JobQueue", "JobState", "NodeGroup", "PlacementShape",
           "PolicyError", "ProgramError", "RandomStream", "Replica", "Request", "ScenarioWarning", "Sweep", "Trace",
           "Vacancy", "capacity", "choose", "compare", "explain", "plot", "run", "scale", "simulate", "sweep",
           "topology", "tune"]
