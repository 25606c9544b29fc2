#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"

namespace clustersim {

void declare(Keys& keys, FairShare& fair_share) {
  keys.optional("weight", fair_share.weight, "The priority that a user with no recent use gains.").at_most(1e9);
  keys.optional("half_life", fair_share.half_life, "How fast past use is forgotten.").between(1e-3, longest_time.value);
  keys.optional("shares", fair_share.shares, "By user, relative to each other. Other users have 1.").between(1e-9, 1e9);
}

void declare(Keys& keys, SchedulerSpec& scheduler) {
  keys.optional("policy", scheduler.policy, keys.registries().scheduling_policies, "Which waiting jobs start.");
  keys.optional("backfill_depth", scheduler.backfill_depth, "How many waiting jobs backfill looks at.").at_least(1);
  keys.optional("ageing", scheduler.ageing, "The wait that raises a job's priority by 1.")
      .at_least(1e-3)
      .default_is("none");
  keys.optional("fair_share", scheduler.fair_share, "Favour the users who have had least of their share.")
      .default_is("none");
  keys.optional("quotas", scheduler.quotas, "The most GPUs that each of these users may hold at once.");
  keys.optional("default_quota", scheduler.default_quota, "The same for each other user.").default_is("no limit");
  keys.optional("preemption", scheduler.preemption, "The first waiting job may stop running jobs of lower `priority`.");
  keys.after([&] {
    if (scheduler.ageing && scheduler.policy.value.shortest_first) {
      throw InputError(
          "'shortest-first' orders jobs of equal priority, and with ageing no two are equal. Use backfill "
          "to favour short jobs without starving long ones.",
          {"ageing"});
    }
  });
}

void declare(Keys& keys, RandomFailures& failures) {
  keys.required("mtbf", failures.mtbf, "The mean time for which one works before it fails.").at_least(1);
  keys.optional("repair", failures.repair, "For how long it is then down.").in(Seconds{});
}

void declare(Keys& keys, CableChoice& link) {
  keys.required("from", link.from, "A switch or a NIC, such as leaf0, spine3 or node2/nic0.");
  keys.optional("to", link.to, "The other end.").default_is("any");
  keys.optional("cables", link.cables, "How many of those cables.").at_least(1).or_auto().default_is("all");
}

void declare(Keys& keys, FailureEvent& event) {
  keys.required("at", event.at, "When it fails.").at_most(longest_time.value);
  keys.optional("gpu", event.gpu, "A GPU, numbered from 0.");
  keys.optional("node", event.node, "A node, numbered from 0.");
  keys.optional("link", event.link, "Cables of the fabric.");
  keys.one_of({{"gpu"}, {"node"}, {"link"}});
  keys.optional("repair", event.repair, "For how long it is down.").at_most(longest_time.value).default_is("for good");
}

void declare(Keys& keys, FailureSpec& failures) {
  keys.optional("gpu", failures.gpu, "How each GPU fails at random.").default_is("never");
  keys.optional("node", failures.node, "How each node fails at random, with all its GPUs.").default_is("never");
  keys.optional("link", failures.link, "How each cable of the fabric fails at random.").default_is("never");
  keys.optional("events", failures.events, "Failures at set times.");
  keys.optional("restart", failures.restart, "For how long a job holds its new GPUs after a failure before it works.")
      .at_most(longest_time.value);
  keys.optional("spares", failures.spares, "How many of the last nodes are kept for jobs that a failure has hit.")
      .at_most(1 << 20);
  keys.optional("give_up_after", failures.give_up_after, "The failures with no checkpoint between them that end a job.")
      .at_least(1);
}

}  // namespace clustersim
