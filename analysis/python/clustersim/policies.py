"""What a policy is handed. The engine's own classes have these members; docs/python-policies.md explains them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from .errors import InputError


class Job(Protocol):
    name: str
    kind: str
    user: str
    priority: int
    time_limit_s: float | None


class JobState(Job, Protocol):
    """A job that waits or runs, as of when it was asked for. Two are equal if they are of one job."""

    id: int
    gpus: int
    submit_s: float
    start_s: float | None
    attained_s: float
    time_left_s: float | None
    preemptions: int
    preemptible: bool
    group: str | None


class NodeGroup(Protocol):
    name: str
    gpu: str
    gpus: int
    free: int


class JobQueue(Protocol):
    """A waiting job is named by itself or by its place."""

    def at(self, place: int) -> JobState | None: ...
    def waiting(self) -> list[JobState]: ...
    def running(self) -> list[JobState]: ...
    def node_groups(self) -> list[NodeGroup]: ...
    def now(self) -> float: ...
    def state(self) -> dict[Any, Any]: ...
    def backfill_depth(self) -> int: ...
    def cluster_is_full(self) -> bool: ...
    def could_start(self, job: JobState | int) -> bool: ...
    def try_start(self, job: JobState | int, group: NodeGroup | str | None = None) -> bool: ...
    def reserve(self, job: JobState | int) -> None: ...
    def cancel_reservations(self) -> None: ...
    def preempt(self, job: JobState) -> None: ...
    def suspend(self, job: JobState, overhead_s: float = 0.0) -> None: ...
    def wake_at(self, time_s: float) -> None: ...


class Vacancy(Protocol):
    node: int
    free: int
    most: int
    domain: int
    leaf: int
    pod: int
    nic_load: float
    uplink_load: float
    take: int


class PlacementShape(Protocol):
    gpus: int
    block: int
    independent: bool
    job: Job


class RandomStream(Protocol):
    def uniform(self) -> float: ...
    def between(self, low: int, high: int) -> int: ...


class Request(Protocol):
    id: int
    input_tokens: int
    output_tokens: int
    prefix_blocks: list[int]
    prefilled: bool


class Replica(Protocol):
    number: int
    load: int
    running: int

    def cached_tokens(self, request: Request) -> int: ...


Scheduling = Mapping[str, Callable[[JobQueue], object]] | None
Placement = Mapping[str, Callable[[list[Vacancy], PlacementShape, RandomStream], Iterable[Vacancy]]] | None
Routing = Mapping[str, Callable[[list[Replica], Request, int], Replica | int]] | None


class Policies(NamedTuple):
    scheduling: Scheduling
    placement: Placement
    routing: Routing

    def by_kind(self) -> dict[str, dict[str, Callable[..., Any]]]:
        kinds = {kind: {} if given is None else given for kind, given in self._asdict().items()}
        for kind, given in kinds.items():
            if not isinstance(given, Mapping) or not all(isinstance(name, str) and callable(policy)
                                                         for name, policy in given.items()):
                raise InputError(f"`{kind}_policies` is a dict of functions by name, such as {{'mine': my_function}}.")
        return {kind: dict(given) for kind, given in kinds.items()}
