"""Turns Python's arguments into a command, and runs it in this process."""

import json
import math
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import InputError, ScenarioWarning
from .policies import Policies

FilePath = str | os.PathLike[str]
Scenario = FilePath | Mapping[str, Any]
Overrides = Mapping[Any, Any] | None
Json = dict[str, Any]
Share = Callable[[str, list[int]], Iterator[tuple[int, str]]]


class YamlText(str):
    """A swept list, map or null as a sweep stores it, or nothing for a path that a case leaves alone.

    As an override it stands for that value again.
    """


def plain(value: Any) -> Any:
    """The value in the types that JSON has."""
    if hasattr(value, "__array__"):
        value = value.__array__().tolist()
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):
        return [plain(each) for each in value]
    raise InputError(f"A scenario cannot hold {value!r}. Use dicts, lists, numbers and text, such as '5 min'.")


def assignments(overrides: Overrides) -> tuple[list[str], str]:
    """The overrides as PATH=VALUE, and the case that they name. They may be a sweep's coordinates."""
    values = {str(path): plain(value) for path, value in ({} if overrides is None else overrides).items()}
    if "seed" in values:
        values.pop("replication", None)  # it only numbers the seeds
    if len(values) > 1:
        values.pop("sample", None)
    case = str(values.pop("case", ""))
    if case:
        # As in the sweep: what the case leaves alone has no value, and a path may change a part of a shorter one.
        values = {path: values[path] for path in sorted(values, key=lambda path: path.count("."))
                  if not (isinstance(values[path], float) and math.isnan(values[path]))}
    texts = {path: value if isinstance(value, YamlText) else json.dumps(value, ensure_ascii=False)
             for path, value in values.items()}
    return [f"{path.replace('%2F', '/').replace('%25', '%')}={text}" for path, text in texts.items() if text], case


def option_words(options: Mapping[str, Any]) -> Iterator[str]:
    """`max_wait="1 h"` gives --max-wait=1 h. A list repeats its option, and True is a flag."""
    for name, given in options.items():
        flag, given = "--" + name.replace("_", "-"), plain(given)
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                yield flag if value is True else f"{flag}={json.dumps(value) if isinstance(value, dict) else value}"


@dataclass(frozen=True)
class Question:
    """Scenarios with their overrides and policies, in a form that can be sent to another machine."""

    paths: list[str]
    texts: dict[str, str]  # of the dicts, by the names that stand for them in `paths`
    directory: str
    sets: list[str]
    case: str
    seed: int | None
    policies: dict[str, dict[str, Callable[..., Any]]]
    policies_version: str
    one_thread: bool  # unless threads are asked for

    @staticmethod
    def of(scenarios: Sequence[Scenario], overrides: Overrides, seed: int | None, policies: Policies,
           policies_version: str = "") -> "Question":
        paths, texts = [], {}
        for number, scenario in enumerate(scenarios, 1):
            if isinstance(scenario, Mapping):
                paths.append(f"<dict {number}>" if len(scenarios) > 1 else "<dict>")
                # One key to a line, since an error quotes its line.
                texts[paths[-1]] = json.dumps(plain(scenario), ensure_ascii=False, indent=1)
            elif isinstance(scenario, (str, os.PathLike)):
                paths.append(os.path.abspath(scenario))
            else:
                raise InputError(f"A scenario is a dict or the path of a file, not {scenario!r}.")
        # A policy may keep state of its own, so it serves one run at a time.
        return Question(paths, texts, os.getcwd(), *assignments(overrides), plain(seed), policies.by_kind(),
                        policies_version, one_thread=any(policies))

    def call(self, command: str, options: Mapping[str, Any], share: Share | None = None) -> bytes:
        """What the command prints. Call it from a public function, whose caller gets the warnings."""
        from . import _engine  # reading and plotting need none

        common = {"set": self.sets, "seed": self.seed, "case": self.case or None}
        output, messages = _engine.call(self, [command, *option_words({**common, **options}), *self.paths], share)
        for message in messages:
            warnings.warn(message, ScenarioWarning, stacklevel=3)
        return output


def parsed(output: bytes) -> Json:
    return dict(json.loads(output))
