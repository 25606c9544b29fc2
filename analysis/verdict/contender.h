#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/results/standing.h"

namespace clustersim {

// What a design must keep to, beside the services' SLOs and the site's own limits.
struct DesignLimits {
  std::optional<Seconds> training_time;  // of each training job, from its submission
  std::optional<Seconds> wait;           // of each job; of a stream's, the 99th percentile
  std::optional<Money> budget;           // for the capital cost
  std::optional<Power> power;
};

// Why a design is not ranked.
struct Objection {
  std::string status;  // infeasible, unpriced, over-limit, misses-target or not-comparable
  std::string reason;
  double excess = 0;  // over a limit, as a share of it
};

// A design, as a verdict sees it. Money that is not known is NaN.
struct Contender {
  // The present value of its total cost, by what each part grows with.
  struct Cost {
    Money all() const { return purchase + use + cloud + other; }

    Money purchase, use, cloud, other;
  };

  SiteSpec terms() const { return {.life = life, .discount_rate = discount_rate}; }
  // Prices it for another share of its own GPUs' time.
  void set_utilization(double use);

  std::string name;
  std::optional<Objection> objection;
  std::string hardware;    // in words
  bool has_speed = false;  // on some node group
  double gpus = 0;
  Power peak_power;
  std::string currency;
  Money capital, resale, total, rent_total, rent_present_value;
  Cost cost;
  Seconds life;
  double discount_rate = 0, utilization = 0;
  std::string unpriced;  // what its cost lacks, if it is not known
  std::string evidence;  // the lowest grade of its jobs
  Standing standing;
};

struct NamedFile {
  std::string name, path;
};
// Distinct names for designs: their own, unless two share one, as they do when it comes from a common base.
std::vector<std::string> design_labels(std::span<const NamedFile> designs);

Contender contender_of(std::string name, const Figures& summary);
// Of several replications of one design. A job fails if it does in most of them.
Contender mean_contender(std::span<const Contender> runs);

std::optional<Objection> objection_to(const Contender& design, const DesignLimits& limits);
// A warning for each design whose total does not buy the same as the first's.
std::vector<std::string> unlike_warnings(std::span<const Contender> designs);
// Objects to those whose totals do not buy the same work as most of the others' do.
void set_unlike_aside(std::vector<Contender>& designs);

// "dgx-h100", and for a server that no longer has the GPUs of its name, "rtx-pro-6000 server".
std::string server_in_words(const std::string& server, const std::string& gpu);
// A summary's node groups, with their GPUs.
std::string cluster_in_words(const Figures& summary);

}  // namespace clustersim
