"""Writes Chakra execution traces, in the protobuf of its et_def.proto."""

from collections.abc import Iterable, Sequence
from pathlib import Path

METADATA, LOAD, STORE, COMPUTE, SEND, RECEIVE, COLLECTIVE = range(1, 8)
ALL_REDUCE, REDUCE, ALL_GATHER, GATHER, SCATTER, BROADCAST, ALL_TO_ALL, REDUCE_SCATTER, _, BARRIER = range(10)


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def node(number: int, kind: int, after: Iterable[int] = (), us: int = 0, name: str = "", control: Iterable[int] = (),
         inputs: str = "", **attributes: int | str) -> bytes:
    fields: list[tuple[int, int | str | bytes]] = [
        (1, number), (2, name), (3, kind), (4, b"".join(map(varint, control))),
        (5, b"".join(map(varint, after))), (7, us), (8, inputs and field(1, inputs))]
    fields += [(10, field(1, key) + field(29 if isinstance(value, str) else 9, value))
               for key, value in attributes.items()]
    return b"".join(field(key, value) for key, value in fields if value)


def trace_file(nodes: Iterable[bytes]) -> bytes:
    return b"".join(varint(len(message)) + message for message in [field(1, "1.0.0"), *nodes])


def write_trace(folder: Path, ranks: Sequence[Iterable[bytes]]) -> None:
    for rank, nodes in enumerate(ranks):
        (folder / f"trace.{rank}.et").write_bytes(trace_file(nodes))
