"""What the package raises."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """The base of the package's errors."""


class InputError(Error, ValueError):
    """A scenario or an argument is wrong or impossible. The program's exit status for it is 2."""


class FormatError(InputError):
    """A file is truncated, damaged, not clustersim's, or of another major format version."""


class PolicyError(InputError):
    """A policy has raised an exception, which is this one's cause, or has given a wrong answer."""


class ProgramError(Error, RuntimeError):
    """The engine failed for a reason other than its input."""


class ScenarioWarning(UserWarning):
    """A warning about a scenario or its results."""


def unknown(problem: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among those known, with the nearest ones."""
    names = [str(each) for each in known]
    near = names if len(names) <= 8 else difflib.get_close_matches(str(name), names, n=4, cutoff=0.3)
    offer = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    return InputError(f"{problem} {name!r}.{offer}")
