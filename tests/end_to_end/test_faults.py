"""Whatever goes wrong, an earlier file at the output path stays as it was, and no other file is left."""

import os
import pty
import resource
import signal
import time

import h5py
import pytest

ENDLESS = ["--set", "jobs.many.count=1000000000"]


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / "trace.h5"
    path.write_text("earlier")
    return path


def assert_untouched(earlier):
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.fixture
def start_endless(clustersim, stream, earlier):
    """Starts a run that would take hours, and returns once it is writing."""
    runs = []

    def start(**options):
        runs.append(clustersim.start("run", stream, *ENDLESS, "-o", earlier, **options))
        while not any(path != earlier and path.stat().st_size for path in earlier.parent.iterdir()):
            assert runs[-1].poll() is None
            time.sleep(0.01)
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.wait()


def test_a_failed_run(clustersim, small, earlier):
    clustersim("run", small, "--set", "jobs.hold.gpus=17", "-o", earlier, status=2)
    assert_untouched(earlier)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run(start_endless, earlier, number):
    run = start_endless(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    run.send_signal(number)
    assert run.wait(60) == -number
    assert_untouched(earlier)


def test_a_hangup_stays_ignored_under_nohup(start_endless):
    run = start_endless(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    run.send_signal(signal.SIGHUP)
    run.terminate()
    assert run.wait(60) == -signal.SIGTERM


def test_a_long_run_shows_progress_on_a_terminal(start_endless):
    screen, terminal = pty.openpty()
    start_endless(stderr=terminal)
    os.close(terminal)
    with open(screen, "rb") as shown:
        assert b"%" in shown.read(60)


@pytest.mark.parametrize("room", [0, 0.01, 0.3, 0.9, 0.99999])
def test_a_run_out_of_disk(clustersim, stream, earlier, tmp_path, room):
    clustersim("run", stream, "-o", "whole.h5")
    limit = int(room * (tmp_path / "whole.h5").stat().st_size)
    done = clustersim(
        "run", stream, "-o", earlier, status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.stderr == f"Cannot write '{earlier}': File too large\n"
    assert_untouched(earlier)


@pytest.mark.parametrize(
    "path, message",
    [
        ("absent/trace.h5", "there is no directory 'absent'"),
        (".", "it is a directory"),
        ("pipe", "it is a device, pipe or socket"),
        ("-", "standard output is for the result"),
        ("stream.yaml", "it is an input"),
        ("link.yaml", "it is an input"),
    ],
)
def test_a_bad_output_path_is_refused_before_the_run(clustersim, stream, tmp_path, path, message):
    text = stream.read_text()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link.yaml").symlink_to(stream)
    assert message in clustersim("run", stream, *ENDLESS, "-o", path, status=2).stderr
    assert stream.read_text() == text
    assert len(list(tmp_path.iterdir())) == 3


def test_no_file_that_the_run_reads_is_overwritten(clustersim, small, tmp_path):
    (tmp_path / "derived.yaml").write_text("base: small.yaml\n")
    assert "it is an input" in clustersim("run", "derived.yaml", "-o", small, status=2).stderr
    with small.open() as text:
        assert "it is an input" in clustersim("run", "-", "-o", small, stdin=text, status=2).stderr


def test_a_link_is_followed_and_permissions_are_kept(clustersim, small, earlier, tmp_path):
    earlier.chmod(0o640)
    (tmp_path / "latest.h5").symlink_to("out/trace.h5")
    clustersim("run", small, "-o", "latest.h5")
    assert (tmp_path / "latest.h5").is_symlink()
    assert h5py.is_hdf5(earlier)
    assert earlier.stat().st_mode & 0o777 == 0o640


def test_a_trace_that_a_notebook_has_open_can_be_replaced(clustersim, small, earlier):
    clustersim("run", small, "-o", earlier)
    with h5py.File(earlier) as old:
        clustersim("run", small, "--seed", 2, "-o", earlier)
        assert old.attrs["seed"] == 1
    with h5py.File(earlier) as new:
        assert new.attrs["seed"] == 2
