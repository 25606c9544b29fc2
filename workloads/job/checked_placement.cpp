#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/results/wording.h"
#include "workloads/job/job.h"
#include "workloads/job/policy_error.h"

namespace clustersim {

std::vector<Vacancy> checked_placement(const Named<PlacementPolicy>& policy, std::vector<Vacancy> vacancies,
                                       const PlacementShape& shape, const RandomStream& random) {
  // Only what the job can use is offered, so that taking any vacancies whole is always a right answer.
  const int block = std::min(shape.block, shape.gpus);
  for (Vacancy& vacancy : vacancies) vacancy.free = std::min(vacancy.free, vacancy.most) / block * block;
  std::erase_if(vacancies, [](const Vacancy& vacancy) { return vacancy.free == 0; });
  std::map<int, Vacancy> offered;
  int free = 0;
  for (const Vacancy& vacancy : vacancies) free += offered.emplace(vacancy.id, vacancy).first->second.free;
  if (free < shape.gpus) return {};

  const std::vector<Vacancy> answer =
      call_policy("placement", policy.name, [&] { return policy.value.choose(std::move(vacancies), shape, random); });
  const auto refusal = [&](const std::string& problem) {
    return PolicyError("placement", policy.name, fmt::format("gave job '{}' {}", shape.job->name, problem));
  };
  std::vector<Vacancy> chosen;
  int taken = 0;
  int broken_blocks = 0;
  for (const Vacancy& wanted : answer) {
    if (wanted.take == 0) continue;
    const auto vacancy = offered.find(wanted.id);
    if (vacancy == offered.end()) throw refusal("a vacancy that it was not offered");
    Vacancy& own = vacancy->second;
    if (own.take > 0) throw refusal(fmt::format("the vacancy on node {} twice", own.node));
    if (wanted.take < 0 || wanted.take > own.free) {
      throw refusal(fmt::format("{} on node {}, which has {} for it", counted(wanted.take, "GPU"), own.node, own.free));
    }
    taken += own.take = wanted.take;
    broken_blocks += own.take % block == 0 ? 0 : 1;
    chosen.push_back(own);
  }
  if (!answer.empty() && taken != shape.gpus) {
    throw refusal(fmt::format("{}, and it needs {}. Set each vacancy's `take`, or return none to make it wait",
                              counted(taken, "GPU"), shape.gpus));
  }
  if (broken_blocks > (shape.gpus % block == 0 ? 0 : 1)) {
    throw refusal(fmt::format("GPUs that split its blocks of {0}. Each `take` must be a multiple of {0}", block));
  }
  return chosen;
}

}  // namespace clustersim
