"""A file with a bit flipped or a block zeroed gives the same output or an error."""

import os
import random
import re
import subprocess
from pathlib import Path

import h5py
import pytest

import clustersim

pytestmark = pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")


def damaged(whole, count):
    """Seeded damage all over the file, and to every byte of the superblock and the checksum."""
    draw = random.Random(1)
    ends = [*range(48), *range(len(whole) - 32, len(whole))]
    for place in [*ends, *draw.sample(range(len(whole)), count)]:
        yield whole[:place] + bytes([whole[place] ^ 1 << draw.randrange(8)]) + whole[place + 1:]
    for size in (16, 512, 4096):
        for place in [0, len(whole) - size, *draw.sample(range(len(whole)), count // 3)]:
            place = max(0, place)
            if any(whole[place:place + size]):
                yield (whole[:place] + bytes(size) + whole[place + size:])[:len(whole)]


def program(*words):
    return subprocess.run([os.environ["CLUSTERSIM"], *words], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("kind, write, read", [("trace", clustersim.run, clustersim.Trace),
                                               ("sweep", clustersim.sweep, clustersim.Sweep)])
def test_a_damaged_trace_or_sweep_is_refused(root, kind, write, read):
    write(root / f"tests/formats/{kind}.yaml", "whole.h5").close()
    commands = [["show"], ["export"], ["report", "-o", "-"], ["merge"]]
    for number, content in enumerate(damaged(Path("whole.h5").read_bytes(), 60)):
        Path("damaged.h5").write_bytes(content)
        with pytest.raises(clustersim.FormatError, match="is damaged"):
            read("damaged.h5")
        done = program(*commands[number % 4], "damaged.h5")
        assert (done.returncode, done.stdout) == (2, "") and "'damaged.h5' is damaged" in done.stderr


def test_a_damaged_journal_gives_the_same_sweep_or_an_error(queue):
    def fifo(own):
        if Path("stop").exists() and own.at(0).gpus == 8:
            raise KeyboardInterrupt
        while own.waiting() and own.try_start(own.waiting()[0]):
            pass

    def sweep():
        return clustersim.sweep(queue, "out.h5", overrides={"scheduler.policy": "mine"},
                                grid={"jobs.first.gpus": [2, 5, 8]}, scheduling_policies={"mine": fifo})

    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        sweep()
    Path("stop").unlink()
    journal = Path("out.h5.partial").read_bytes()
    assert journal.count(b"\n") == 3 and list(sweep().points["makespan_s"]) == [24, 30, 30]
    expected = Path("out.h5").read_bytes()
    digit = journal.index(b'"makespan_s":24') + len('"makespan_s":2')
    resumed = 0
    for content in [journal[:digit] + b"5" + journal[digit + 1:], *damaged(journal, 12)]:
        Path("out.h5.partial").write_bytes(content)
        try:
            sweep().close()
        except clustersim.InputError as error:
            assert "out.h5.partial" in str(error) and content.split(b"\n")[0] != journal.split(b"\n")[0]
        else:
            assert Path("out.h5").read_bytes() == expected
            resumed += 1
    assert resumed > 30


def test_h5py_reads_a_trace_as_the_manual_shows_and_may_add_to_it(queue, root, capsys):
    clustersim.run(queue, "quickstart.h5").close()
    exec(re.search(r"```python\n(.*?)```", (root / "docs/trace.md").read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out == "3.0\n"
    for edit in [lambda file: None, lambda file: file.create_dataset("notes", data=range(1000))]:
        clustersim.run(queue, "trace.h5").close()
        with h5py.File("trace.h5", "r+") as file:
            edit(file)
        assert clustersim.Trace("trace.h5").summary["makespan_s"] == 30
        assert program("show", "trace.h5").returncode == 0
