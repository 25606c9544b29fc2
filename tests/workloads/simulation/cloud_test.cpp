// Jobs that burst to rented GPUs.

#include "tests/support/erlang.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {

TEST_CASE("a burst on paper") {
  const Simulated run(dgx_h100s(1, R"(
    first: {kind: fixed, gpus: 8, duration: 10 h}
    second: {kind: fixed, gpus: 8, duration: 2 h}
    patient: {kind: fixed, gpus: 8, duration: 1 h, submit: 9 h})"),
                      {"cloud={price: 3 USD/h, burst_after: 1 h, startup: 30 min}"});
  CHECK(run.get<bool>("jobs.second.in_cloud"));
  CHECK(run["jobs.second.start_s"] == 5400);
  CHECK(run["jobs.second.end_s"] == 12600);
  CHECK(run["jobs.second.energy_j"] == 0);
  CHECK_FALSE(run.get<bool>("jobs.patient.in_cloud"));  // the GPUs come free just in time
  CHECK(run["jobs.patient.start_s"] == 36000);
  CHECK(run.cloud.size() == 3);
  CHECK(run["cloud.jobs"] == 1);
  CHECK_THAT(run["cloud.gpu_time_s"], within(20 * 3600));
  CHECK_THAT(run["cloud.bill"], within(60));
  CHECK_THAT(run["jobs.second.cost"], within(60));
  CHECK_THAT(run["cost.running_parts.cloud"], within(60 * 8760 / 11.0));
  CHECK_THAT(sum(run.of_jobs("cost")) + run["cost.idle"], within(run["cost.total"] * 11 / (5 * 8760)));
}

TEST_CASE("the cloud's limits") {
  const std::string text = dgx_h100s(1, R"(
    first: {kind: fixed, gpus: 8, duration: 10 h}
    a: {kind: fixed, gpus: 4, duration: 1 h}
    b: {kind: fixed, gpus: 4, duration: 5 h, time_limit: 2 h}
    large: {kind: fixed, gpus: 8, duration: 1 h}
    pinned: {kind: fixed, gpus: 4, duration: 1 h, placement: {node_ids: [0]}}
cloud: {price: 1 USD/h, burst_after: 0 s, startup: 0 s, max_gpus: 4})");
  const Simulated run(text);
  CHECK(run.of_jobs("start_s") == Numbers{0, 0, 3600, 10 * 3600, 11 * 3600});
  CHECK(run.text("jobs.b.status") == "timed-out");
  CHECK_THAT(run["jobs.b.progress"], within(0.4));
  const Simulated cut(text, {"simulation.until=30 min"});
  CHECK(cut.text("jobs.a.status") == "running");
  CHECK(cut["jobs.a.progress"] == 0.5);
  CHECK_THAT(cut["cloud.bill"], within(2));
}

TEST_CASE("a job runs as fast in the cloud") {
  const Simulated run(dgx_h100s(1, R"(
    here: &job {kind: training, model: llama-3.1-8b, gpus: 8, parallel: {tensor: 4}, seq_len: 4096, global_batch: 8,
                steps: 50}
    there: *job)"),
                      {"cloud={burst_after: 1 s, startup: 0 s}"});
  CHECK(run.get<bool>("jobs.there.in_cloud"));
  CHECK_THAT(run["jobs.there.end_s"], within(run["jobs.here.end_s"] + 1));
  CHECK_THAT(run["jobs.there.mfu"], within(run["jobs.here.mfu"]));
  CHECK_THAT(run["jobs.there.cost"], within(8 * 2.95 * run["jobs.here.end_s"] / 3600));
}

TEST_CASE("jobs burst from the middle of any queue") {
  const std::string text = dgx_h100s(2, R"(
    many:
      kind: stream
      count: 500
      arrival: {kind: poisson, rate: 4 /h}
      mix:
        a: {weight: 1, job: &job {kind: fixed, gpus: {choice: {1: 2, 4: 1, 16: 1}},
                                  duration: {exponential: 1 h}, user: a}}
        b: {weight: 1, job: {<<: *job, user: b}})");
  const double asked = Simulated(text)["cluster.queue.gpu_time_s"];
  for (const std::string policy : {"fifo", "easy-backfill", "conservative-backfill"}) {
    CAPTURE(policy);
    const Simulated run(text, {"scheduler.policy=" + policy, "cloud={burst_after: 1 h, startup: 0 s}"});
    CHECK_THAT(run["jobs.many.job_wait_s.max"], within(3600));
    CHECK_THAT(run["cluster.queue.gpu_time_s"] + run["cloud.gpu_time_s"], within(asked));
  }
}

TEST_CASE("the cloud takes what Erlang says is lost") {
  const Simulated run(dgx_h100s(1, R"(
    many: {kind: stream, count: 20000, arrival: {kind: poisson, rate: 1 /h},
           mix: {one: {weight: 1, job: {kind: fixed, gpus: 1, duration: {exponential: 6 h}}}}})"),
                      {"cloud.burst_after=0 s"});
  CHECK_THAT(run["cloud.jobs"] / 20000, WithinAbs(erlang_loss(8, 6), 0.012));
  CHECK(run["jobs.many.completed"] == 20000);
}

TEST_CASE("the examples of owning and renting say what the manual says") {
  const Simulated own(example("own-or-rent"));
  const Simulated hybrid(example("own-and-rent"));
  const Simulated small(example("own-or-rent"), {"cluster.nodes.compute.count=4"});
  CHECK(small["cost.total"] < own["cost.rent_total"]);
  CHECK(own["cost.rent_total"] < hybrid["cost.total"]);
  CHECK(hybrid["cost.total"] < own["cost.total"]);
  CHECK(small["jobs.team.job_wait_s.p99"] > 86400);
  CHECK(own["cost.utilization"] < own["cost.break_even_utilization"]);
  CHECK_THAT(hybrid["jobs.team.job_wait_s.max"], within(35 * 60));
}

TEST_CASE("bursting needs a rent by the hour") {
  const std::string text = example("cost-on-paper");
  CHECK_THAT(refusal(text, {"cloud.price=3 USD"}), says("USD/h"));
  const std::string no_rent = "cluster.nodes.compute.server.gpu={base: rtx-4090, rental_price: 0 USD/h}";
  CHECK_THAT(refusal(text, {"cloud={price: null, burst_after: 1 h}", no_rent}), says("cloud.price"));
}

TEST_CASE("checkpoints count against goodput in the cloud, in the trace as in the summary") {
  // Its limit ends it after 5 times 90 s of work and 10 s of saving.
  const std::string saving = "time_limit: 500 s, checkpoint: {interval: 90 s, overhead: 10 s}";
  Tables trace;
  const Simulated run(dgx_h100s(1, fixed_job("first", 8, 9000) + fixed_job("second", 8, 900, 0, saving)),
                      {"cloud.burst_after=1 min"}, trace);
  CHECK_THAT(run["jobs.second.goodput"], within(0.9));
  CHECK_THAT(trace["jobs/goodput"].front(), within(0.9));
}

TEST_CASE("a job that is cut short in the cloud has the figures of one cut short at home") {
  const Simulated home(dgx_h100s(1, llama_training), {"simulation.until=10 s"});
  const Simulated away(dgx_h100s(1, fixed_job("first", 8, 9000) + llama_training),
                       {"cloud={burst_after: 1 s, startup: 1 s}", "simulation.until=12 s"});
  CHECK(away.text("jobs.train.status") == "running");
  for (const std::string key : {"progress", "steps_done", "step_time_s", "time_to_train_s", "goodput"}) {
    CAPTURE(key);
    CHECK_THAT(away["jobs.train." + key], within(home["jobs.train." + key]));
  }
  CHECK_THAT(away["jobs.train.cost_per_million_tokens"],
             within(away["cloud.bill"] / (away["jobs.train.steps_done"] * 8 * 4096) * 1e6));
}

TEST_CASE("a job that is cut short in the cloud can be described") {
  const std::string name = GENERATE("train", "chat");
  const std::string text = dgx_h100s(1, fixed_job("first", 8, 9000) + (name == "train" ? llama_training : llama_chat));
  const Sets sets{"cloud={burst_after: 1 s, startup: 1 s}", "simulation.until=2.1 s"};
  const Simulated run(text, sets);
  CHECK(run.text("jobs." + name + ".status") == "running");
  CHECK_NOTHROW(load_yaml(text, sets).scenario.jobs.back().workload->describe(run.get<Figures>("jobs." + name)));
}

}  // namespace clustersim
