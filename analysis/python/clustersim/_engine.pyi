from collections.abc import Callable, Iterator

from .engine import Question

def call(question: Question, words: list[str],
         share: Callable[[str, list[int]], Iterator[tuple[int, str]]] | None, /) -> tuple[bytes, list[str]]: ...
def sweep_runs(question: Question, runs: list[int], traces: str, /) -> tuple[str, list[str]]: ...
