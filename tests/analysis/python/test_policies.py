"""Policies in Python. Every schedule here is worked out on paper."""

import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from matplotlib import pyplot

import clustersim
from clustersim import _engine
from clustersim.code_digest import code_digest


def fixed(gpus, seconds, submit=0, **more):
    return {"kind": "fixed", "gpus": gpus, "duration": f"{seconds} s", "submit": f"{submit} s", **more}


def scenario(nodes=1, **jobs):
    return {"cluster": {"nodes": {"n": {"server": "dgx-h100", "count": nodes}}}, "scheduler": {"policy": "mine"},
            "jobs": jobs}


def times(summary, key="end_s"):
    return pytest.approx({name: job[key] for name, job in summary["jobs"].items()}, abs=1e-6)


def scheduled(jobs, policy, **overrides):
    return clustersim.simulate(jobs, overrides=overrides, scheduling_policies={"mine": policy})


def first_fit(queue):
    place = 0
    while queue.at(place) is not None:
        queue.try_start(place)
        place += 1


@pytest.fixture(scope="module")
def guide(root):
    return re.findall(r"^```python\n(.*?)^```", (root / "docs/guide/policies.md").read_text(), re.MULTILINE | re.DOTALL)


def test_tiresias_keeps_to_a_schedule_worked_out_on_paper(guide):
    assert len(guide[0].splitlines()) < 40
    names = {}
    exec(guide[0], names)
    jobs = scenario(a=fixed(8, 30), b=fixed(4, 10, 5), c=fixed(4, 30, 6))
    trace = clustersim.run(jobs, scheduling_policies={"mine": names["tiresias"](threshold_s=80, overhead_s=2)})
    # `a` has had its 80 GPU-seconds at 10 s, and `c` at 30 s. Then `a` goes first, since it started first. Each holds
    # its GPUs for 2 s before it goes on: `a` with 20 s left, and `c` with 10 s.
    attempts = trace.attempts()
    assert attempts[["name", "start_s", "end_s", "ending", "lost_s"]].values.tolist() == [
        ["a", 0, 10, "preemption", 0], ["a", 30, 52, "completed", 2], ["b", 10, 20, "completed", 0],
        ["c", 10, 30, "preemption", 0], ["c", 52, 64, "completed", 2]]
    assert trace.summary["cluster"]["gpu_time"]["lost_to_preemption"] == pytest.approx((8 * 2 + 4 * 2) / (8 * 64))


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_the_guides_code_runs_and_tiresias_beats_fifo(guide, root):
    Path("scenarios").symlink_to(root / "scenarios")
    names = {}
    exec("".join(guide), names)
    pyplot.close("all")
    means = names["sweep"].to_xarray()[names["completion"]].mean("replication").isel({names["rate"]: -1})
    assert means.sel({"scheduler.policy": "tiresias"}) < means.sel({"scheduler.policy": "fifo"})


def test_a_later_job_passes_one_that_waits():
    jobs = scenario(first=fixed(4, 10), wide=fixed(8, 5, 1), narrow=fixed(4, 3, 2))
    assert {"first": 0, "wide": 10, "narrow": 2} == times(scheduled(jobs, first_fit), "start_s")


def test_easy_backfill_in_python_is_the_built_in_one(root):
    def easy(queue):
        head = 0
        while queue.at(head) and queue.try_start(head):
            head += 1
        for job in queue.waiting()[1:queue.backfill_depth()]:
            if not queue.cluster_is_full() and queue.could_start(job):
                queue.reserve(head)
                if queue.try_start(job):
                    queue.cancel_reservations()

    path = root / "scenarios/examples/shared-cluster.yaml"
    short = {f"jobs.{name}.duration": "4 d" for name in ("pretraining", "products", "students")}
    assert scheduled(path, easy, **short, **{"scheduler.policy": "mine"}) == scheduled(path, easy, **short)


def test_a_scheduler_sees_the_clock_the_jobs_and_the_groups():
    seen = {}

    def watch(queue):
        first_fit(queue)
        queue.state()["calls"] = queue.state().get("calls", 0) + 1
        if queue.now() == 0:
            queue.wake_at(7.5)
        jobs = [(job.id, job.name, job.user, job.gpus, job.submit_s, job.start_s, job.attained_s, job.time_left_s,
                 job.group) for job in queue.running() + queue.waiting()]
        seen[queue.now()] = queue.state()["calls"], jobs, [(g.name, g.gpu, g.gpus, g.free) for g in queue.node_groups()]

    for _ in range(2):  # its state starts empty each time
        scheduled(scenario(a=fixed(6, 10, user="ann"), b=fixed(4, 5, 2, user="bob")), watch)
        assert list(seen) == [0, 2, 7.5, 10]
        assert seen[7.5] == (3, [(0, "a", "ann", 6, 0, 0, 45, 2.5, "n"), (1, "b", "bob", 4, 2, None, 0, 5, None)],
                             [("n", "h100-sxm", 8, 2)])


@pytest.mark.parametrize("how, end", [("preempt", 10 + 5 + 12), ("suspend", 10 + 5 + 10)])
def test_preempting_loses_the_work_since_the_checkpoint_and_suspending_none(how, end):
    def newest_first(queue):
        if queue.now() == 10:
            getattr(queue, how)(queue.running()[0])
            assert [job.name for job in queue.waiting()] == ["short", "long"]
        first_fit(queue)

    long = fixed(8, 20, checkpoint={"interval": "4 s", "overhead": "0 s"})
    assert {"long": end, "short": 15} == times(scheduled(scenario(long=long, short=fixed(8, 5, 10)), newest_first))


def test_a_suspended_training_job_keeps_its_finished_steps():
    train = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024, "global_batch": 8, "steps": 100,
             "parallel": {"tensor": 8}}
    step = scheduled(scenario(train=train), first_fit)["jobs"]["train"]["step_time_s"]

    def swap(queue):
        for job in queue.running():
            queue.suspend(job)
        first_fit(queue)

    summary = scheduled(scenario(train=train, short=fixed(8, 5, 40.5 * step)), swap)
    assert summary["jobs"]["train"]["end_s"] == pytest.approx((40.5 + 60) * step + 5)


def test_a_policy_has_the_last_word_after_preemption_by_priority():
    def oldest_only(queue):
        for job in queue.running():
            if job.name == "high" and queue.now() == 10:
                queue.suspend(job)
        for job in sorted(queue.waiting(), key=lambda job: job.submit_s):
            queue.try_start(job)

    jobs = scenario(low=fixed(8, 100), high=fixed(8, 5, 10, priority=1))
    assert {"low": 110, "high": 115} == times(scheduled(jobs, oldest_only, **{"scheduler.preemption": True}))


def test_stopping_a_job_makes_room_in_its_users_quota_for_one_other():
    def swap(queue):
        if queue.now() == 0:
            queue.wake_at(10)
        if queue.now() == 10:
            queue.suspend(queue.running()[0])
        first_fit(queue)

    jobs = scenario(2, long=fixed(8, 100, user="u"), short=fixed(8, 5, 1, user="u"))
    assert {"long": 105, "short": 15} == times(scheduled(jobs, swap, **{"scheduler.quotas": {"u": 8}}))


def test_a_scheduler_chooses_a_node_group():
    jobs = scenario(a=fixed(8, 10), b=fixed(8, 10), pinned=fixed(8, 10, placement={"group": "n"}))
    jobs["cluster"]["nodes"]["old"] = {"server": "dgx-a100", "count": 1}

    def old_first(queue):
        for job in queue.waiting():
            queue.try_start(job, "old") or queue.try_start(job, group=queue.node_groups()[0])

    summary = scheduled(jobs, old_first)
    assert [job["gpu_types"][0][:4] for job in summary["jobs"].values()] == ["a100", "h100", "h100"]
    assert {"a": 0, "b": 0, "pinned": 10} == times(summary, "start_s")


def take_in_order(vacancies, shape, random=None):
    left = shape.gpus
    for vacancy in vacancies:
        vacancy.take = min(vacancy.free, left)
        left -= vacancy.take
    return vacancies


def test_a_placement_sees_each_job_even_of_one_shape():
    def by_user(vacancies, shape, random):
        own = [vacancy for vacancy in vacancies if vacancy.node == {"ann": 1, "bob": 0}[shape.job.user]]
        return take_in_order(own, shape)

    jobs = scenario(2, **{name: fixed(8, 10, user=user, placement={"policy": "own"})
                          for name, user in {"a1": "ann", "a2": "ann", "b": "bob"}.items()})
    trace = clustersim.run(jobs, scheduling_policies={"mine": first_fit}, placement_policies={"own": by_user})
    held = trace.table("placements").groupby("job")[["gpu", "start_s"]].min()
    assert held.values.tolist() == [[8, 0], [8, 10], [0, 0]]


def test_a_placement_sees_the_links_that_a_job_fills():
    loads = {}

    def watch(vacancies, shape, random):
        loads.update({vacancy.node: (vacancy.nic_load, vacancy.uplink_load) for vacancy in vacancies})
        return take_in_order(vacancies, shape)

    # Three leaves of one node each. One flow crosses one of 16 cable directions of nodes 0 and 1, and their uplinks one
    # way.
    Path("flow.csv").write_text("src,dst,bytes,start_s\n0,8,500000000000,0\n")
    jobs = scenario(3, flow={"kind": "flows", "file": "flow.csv"}, late=fixed(1, 1, 1, placement={"policy": "watch"}))
    jobs["cluster"]["fabric"] = {"kind": "fat-tree", "nodes_per_leaf": 1}
    clustersim.simulate(jobs, scheduling_policies={"mine": first_fit}, placement_policies={"watch": watch})
    assert loads == {0: (1 / 16, 1 / 2), 1: (1 / 16, 1 / 2), 2: (0, 0)}


def test_a_router_sends_requests_where_it_says(service):
    def by_length(replicas, request, turn):
        assert turn == request.id and all(replica.load >= replica.running for replica in replicas)
        return replicas[1] if request.output_tokens > 10 else 0

    overrides = {"jobs.chat.replicas": 2, "jobs.chat.routing": "mine", "jobs.chat.requests.input_tokens": 100}
    requests = clustersim.run(service, overrides=overrides, routing_policies={"mine": by_length}).table("requests")
    assert list(requests["replica"]) == list(requests["output_tokens"] > 10)


def swallowing(queue):
    try:
        queue.try_start(5)
    except Exception:
        first_fit(queue)


def swapping(queue):
    queue.wake_at(queue.now() + 1)
    for job in queue.running():
        queue.preempt(job)
    first_fit(queue)


@pytest.mark.parametrize("policy, words", [
    (lambda queue: 1 / 0, "failed: ZeroDivisionError"),
    (lambda queue: None, "never starts job 'first'"),
    (lambda queue: queue.try_start(0) if queue.now() == 0 else None, "never starts job 'second'"),
    (lambda queue: queue.wake_at(queue.now() + 1), "never starts job 'first'"),
    (lambda queue: queue.try_start(1), "named place 1 in a queue of 1 job"),
    (lambda queue: queue.reserve(-1), "named place -1"),
    (lambda queue: queue.try_start(None), "TypeError"),
    (lambda queue: queue.try_start(0, "m"), "node group 'm', and the cluster has only n"),
    (lambda queue: queue.preempt(queue.at(0)), "which is not running"),
    (lambda queue: (queue.try_start(0), queue.suspend(queue.at(0), -1)), "an overhead of -1"),
    (lambda queue: queue.wake_at(0) if queue.now() else None, "which has passed"),
    (lambda queue: queue.wake_at(queue.now()), "keeps asking to be called at once"),
    (swallowing, "named place 5"),
    (swapping, "times in a row before it kept any work"),
])
def test_a_wrong_scheduler_is_named(queue, policy, words):
    with pytest.raises(clustersim.PolicyError, match=f"^The scheduling policy 'mine' .*{words}"):
        scheduled(queue, policy, **{"scheduler.policy": "mine"})


@pytest.mark.parametrize("more", [{"simulation.until": "1 h"},
                                  {"simulation.until": "1 d", "failures.gpu": {"mtbf": "1 d", "repair": "1 s"}}])
def test_a_scheduler_that_never_starts_a_job_is_named_in_a_run_that_is_cut_short(queue, more):
    with pytest.raises(clustersim.PolicyError, match="'mine' never starts"):
        scheduled(queue, lambda queue: None, **{"scheduler.policy": "mine", **more})


def taking(*takes, repeat=1):
    def place(vacancies, shape, random):
        for vacancy, take in zip(vacancies, takes):
            vacancy.take = take
        return vacancies * repeat
    return place


@pytest.mark.parametrize("policy, words", [
    (taking(2), "gave job 'job' 2 GPUs, and it needs 8"),
    (taking(), "0 GPUs, and it needs 8"),
    (taking(8, 8), "16 GPUs, and it needs 8"),
    (taking(9, -1), "9 GPUs on node 0, which has 8"),
    (taking(4, repeat=2), "node 0 twice"),
    (taking(5, 3), "split its blocks of 2"),
    (lambda *_: None, "it returned None"),
    (lambda *_: [0], r"it returned \[0\]"),
    (lambda *_: [], "never places job 'job'"),
    (lambda *_: {}["key"], "KeyError"),
])
def test_a_wrong_placement_is_named(policy, words):
    job = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024, "global_batch": 8, "steps": 1,
           "parallel": {"tensor": 2}, "zero": 1, "placement": {"policy": "mine"}}
    with pytest.raises(clustersim.PolicyError, match=f"^The placement policy 'mine' .*{words}"):
        clustersim.simulate(scenario(2, job=job), scheduling_policies={"mine": first_fit},
                            placement_policies={"mine": policy})


@pytest.mark.parametrize("answer", [1, -1, 2**70, None, 0.0, False, "0"])
def test_a_wrong_router_is_named(service, answer):
    with pytest.raises(clustersim.PolicyError, match="^The routing policy 'mine' (chose place|failed: it returned)"):
        clustersim.simulate(service, overrides={"jobs.chat.routing": "mine"},
                            routing_policies={"mine": lambda *_: answer})


def test_an_exception_ends_a_sweep_or_a_study_and_is_the_cause(queue):
    def broken(queue):
        raise LookupError("no such thing")

    queue = {**queue, "scheduler": {"policy": "mine"}, "sweep": {"replications": 4}}
    for action, more in [(clustersim.sweep, {}), (clustersim.sweep, {"jobs": 2}), (clustersim.explain, {})]:
        with pytest.raises(clustersim.PolicyError, match="no such thing") as caught:
            action(queue, scheduling_policies={"mine": broken}, **more)
        assert isinstance(caught.value.__cause__, LookupError) and caught.value.__cause__.__traceback__


def test_a_study_uses_the_policy_on_the_calling_thread():
    threads = set()

    def noting(queue):
        threads.add(threading.get_ident())
        first_fit(queue)

    jobs = scenario(first=fixed(4, 10), wide=fixed(8, 5, 1), narrow=fixed(4, 3, 2))
    with pytest.warns(clustersim.ScenarioWarning):
        study = clustersim.compare([jobs, {**jobs, "scheduler": {}}], replications=2,
                                   scheduling_policies={"mine": noting})
    assert [design["jobs"]["narrow"]["start_s"] for design in study["designs"]] == [2, 15]
    assert threads == {threading.get_ident()}


def test_what_a_policy_was_lent_is_of_no_use_afterwards(queue):
    kept = []
    scheduled(queue, lambda own: (kept.extend([own, own.at(0)]), first_fit(own)), **{"scheduler.policy": "mine"})
    assert kept[1].name == "first"
    with pytest.raises(RuntimeError, match="only until the policy"):
        kept[0].now()


@pytest.mark.parametrize("policies, words", [({"fifo": first_fit}, "built-in scheduling policy 'fifo'"),
                                             (first_fit, "dict of functions"), ({"mine": 1}, "dict of functions")])
def test_policies_are_functions_with_names_of_their_own(queue, policies, words):
    with pytest.raises(clustersim.InputError, match=words):
        clustersim.simulate(queue, scheduling_policies=policies)


def test_a_sweep_resumes_with_the_same_policy_but_not_an_edited_one(queue):
    source = """
def policy(queue):
    if Path("broken").exists() and Path("traces/point-0-1.h5").exists():
        raise KeyboardInterrupt
    if queue.now() >= DELAY:
        first_fit(queue)
    else:
        queue.wake_at(DELAY)
"""

    def sweep(delay, **more):
        names = {"Path": Path, "first_fit": first_fit, "DELAY": delay, "__name__": "notebook"}
        exec(source, names)
        return clustersim.sweep({**queue, "scheduler": {"policy": "mine"}, "sweep": {"replications": 3}}, "out.h5",
                                traces="traces", scheduling_policies={"mine": names["policy"]}, **more)

    Path("broken").touch()
    with pytest.raises(KeyboardInterrupt):
        sweep(1)
    Path("broken").unlink()
    with pytest.raises(clustersim.InputError, match="a policy of your own.* has changed"):
        sweep(2)
    Path("traces/point-0-0.h5").unlink()
    assert list(sweep(1).points["makespan_s"]) == [31] * 3
    assert not Path("traces/point-0-0.h5").exists()


@pytest.mark.parametrize("source", [
    "class P:\n @staticmethod\n def key(): return X\n def __call__(self, q): self.key()\npolicy = P()",
    "class P:\n @property\n def key(self): return X\n def __call__(self, q): self.key\npolicy = P()",
    "class P:\n _LIMIT = X\n def go(self, q): self._LIMIT\npolicy = P().go",
    "class P:\n __slots__ = ['x']\n def __call__(self, q): self.x\npolicy = P()\npolicy.x = X",
    "import typing\nclass P(typing.NamedTuple):\n y: int\n def __call__(self, q): return X\npolicy = P(0)",
    "import functools\n@functools.cache\ndef key(): return X\ndef policy(q): key()",
    "import functools\ndef key(): return X\ndef go(a, q): key()\npolicy = functools.partial(go, 1)",
    "import random\ndraw = random.Random(X)\ndef policy(q): draw.random()",
    "import numpy\ndraw = numpy.random.default_rng(X)\ndef policy(q): draw.random()",
    "import pandas\ntable = pandas.DataFrame({'a': [0] * 99 + [X] + [0] * 99})\ndef policy(q): table",
    "import threading\nlock, users = threading.Lock(), {'a', 'bX'}\npolicy = lambda q: (lock, users)",
])
def test_any_edit_of_a_policy_changes_its_digest(source):
    def digest(value):
        names = {"__name__": "notebook"}
        exec(source.replace("X", value), names)
        return code_digest({"mine": names["policy"]})

    assert digest("1") == digest("1") != digest("2")


def test_python_exits_cleanly_while_daemon_threads_simulate():
    stream = {"kind": "stream", "count": 10**9, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"one": {"job": fixed(1, 2)}}}
    del stream["mix"]["one"]["job"]["submit"]
    script = f"""
import threading, time, clustersim
for policy in "mine", "fifo":
    options = dict(overrides={{"scheduler.policy": policy}}, scheduling_policies={{"mine": lambda q: q.try_start(0)}})
    threading.Thread(target=clustersim.simulate, args=[{scenario(many=stream)}], kwargs=options, daemon=True).start()
time.sleep(0.3)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", ["Job", "JobState", "NodeGroup", "JobQueue", "Vacancy", "PlacementShape",
                                  "RandomStream", "Request", "Replica"])
def test_the_types_and_the_reference_have_the_engines_members(name, root):
    def members(kind):
        return {member for base in kind.__mro__ for member in [*vars(base), *vars(base).get("__annotations__", [])]
                if not member.startswith("_")}

    assert members(getattr(clustersim, name)) == members(getattr(_engine, name))
    documented = set(re.findall(r"`(\w+)[`(]", (root / "docs/python-policies.md").read_text()))
    assert members(getattr(_engine, name)) <= documented
