#include "scenarios/importers/job_logs/tres.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr double largest_tres_count = 1e9;

// Takes a profile out of a type's name, and leaves what came before it. Sites also write "3g.20gb" as "3g_20gb",
// "3g20gb", "3g.20" or just "3g".
std::string take_mig_profile(std::string& type) {
  for (std::size_t g = type.find('g', 1); g != std::string::npos; g = type.find('g', g + 1)) {
    const char slices = type[g - 1];
    const std::size_t memory = std::min(type.find_first_not_of("._-", g + 1), type.size());
    const std::size_t digits = std::min(type.find_first_not_of("0123456789", memory), type.size()) - memory;
    // As in "v100_32g_8" or "t4g_16gb".
    const bool ends_word = g > 1 && std::isalnum(static_cast<unsigned char>(type[g - 2])) != 0 && type[g + 1] != '.';
    // Without a memory it must follow a GPU that has MIG: in "gtx1050_4g" it is no profile.
    const auto names = [&](std::string_view model) { return type.find(model) != std::string::npos; };
    const bool is_bare =
        g + 1 == type.size() && (g == 1 || std::ranges::any_of(split("mig a100 h100 h200 b200", " "), names));
    if (slices < '1' || slices > '7' || (digits == 0 && !is_bare) || ends_word) continue;
    std::string profile = type.substr(g - 1, 2) + (digits > 0 ? fmt::format(".{}gb", type.substr(memory, digits)) : "");
    type.resize(g - 1);
    type.resize(type.find_last_not_of("_-. ") + 1);
    if (type == "mig") type.clear();
    return profile;
  }
  return "";
}

// By compute slices, of which the A30 and the RTX PRO 6000 have four, and all others seven.
double share_of_profile(const std::string& profile) {
  const std::set<std::string_view> of_four{"1g.6gb", "2g.12gb", "4g.24gb", "2g.48gb", "4g.96gb"};
  return (profile[0] - '0') / (of_four.contains(profile) ? 4.0 : 7.0);
}

// "gres/gpu:a100=4", or as a GRES "gpu:a100:4", which may have a prefix and the GPUs' numbers: "gres:gpu:4(IDX:0-3)".
struct TresItem {
  explicit TresItem(std::string_view text) : whole(text) {
    if (text.starts_with("gres/") || text.starts_with("gres:")) text.remove_prefix(5);
    text = text.substr(0, text.find('('));
    const std::size_t first = text.find_first_of("=:");
    const std::size_t last = text.find_last_of("=:");
    if (first == std::string_view::npos) return;
    name = text.substr(0, first);
    if (last > first) type = text.substr(first + 1, last - first - 1);
    amount = parse_number(text.substr(last + 1));
  }

  double count() const {
    if (!amount || *amount < 0) throw InputError(fmt::format("{} has no number of GPUs", in_quotes(whole)));
    if (*amount > largest_tres_count) throw InputError("a job has at most 1,000,000,000 GPUs");
    return *amount;
  }
  // Slurm abbreviates a large count, which then is none of a job with GPUs.
  int nodes() const { return static_cast<int>(std::clamp(amount.value_or(0), 0.0, largest_tres_count)); }

  std::string_view whole, name, type;
  std::optional<double> amount;
};

// Slurm lists `gres/gpu=4`, and then the same GPUs again as `gres/gpu:a100=4`.
struct TresCount {
  void add(const TresItem& item) { (item.type.empty() ? untyped : typed) += item.count(); }
  double all() const { return untyped > 0 ? untyped : typed; }

  double untyped = 0, typed = 0;
};

}  // namespace

void add_gpus(LoggedJob& job, std::string_view type, double count) {
  if (count == 0) return;
  std::string name = lower_case(type);
  const std::string profile = take_mig_profile(name);
  for (const std::string_view one : split(name, "|,")) {
    if (std::ranges::count(job.gpu_types, trimmed(one)) == 0) job.gpu_types.emplace_back(trimmed(one));
  }
  const bool is_one_profile = !profile.empty() && job.gpus == 0;
  job.mig = is_one_profile ? profile : "";
  job.instances = is_one_profile ? static_cast<int>(std::ceil(std::min(count, largest_tres_count))) : 1;
  job.gpus += profile.empty() ? count : count * share_of_profile(profile);
}

void read_named_tres(std::string_view list, JobRow& row) {
  TresCount gpus;
  TresCount shards;
  TresCount mps;
  const std::string text = lower_case(list);
  for (const std::string_view word : split(text, ", ")) {
    const TresItem item(word);
    if (item.name == "node") row.job.nodes = item.nodes();
    if (item.name == "shard") shards.add(item);
    if (item.name == "mps") mps.add(item);
    if (item.name == "gpu") gpus.add(item);
    if (item.name == "gpu" && !item.type.empty()) add_gpus(row.job, item.type, item.count());
  }
  if (gpus.untyped > gpus.typed) add_gpus(row.job, "", gpus.untyped - gpus.typed);
  if (gpus.all() > 0) return;
  row.shards = shards.all();
  row.job.gpus += mps.all() / 100;  // in percent, as sites set it up
}

// The first that a site adds is nearly always gres/gpu, or one id for each type.
TresReader::TresReader(const InputFile& file, std::vector<int> gpu_ids)
    : guesses_(gpu_ids.empty()), gpu_ids_(std::move(gpu_ids)) {
  const auto has = [&](const char* id) { return file.text.find(id) != std::string::npos; };
  if (guesses_ && (has(",1001=") || has(",1002="))) gpu_ids_ = {1001, 1002};
}

void TresReader::read(std::string_view list, JobRow& row) {
  constexpr int node_id = 4;
  constexpr int first_site_id = 1001;
  constexpr double most_on_a_node = 64;  // eight GPUs of seven MIG instances fit
  if (list.empty() || !is_digit(list.front())) return read_named_tres(list, row);
  std::map<int, TresItem> items;
  for (const std::string_view word : split(list, ", ")) {
    const TresItem item(word);
    const std::optional<double> id = parse_number(item.name);
    if (!id || *id < 0 || *id > largest_tres_count)
      throw InputError(fmt::format("expected a TRES as ID=COUNT, not {}", in_quotes(word)));
    if (*id == node_id) row.job.nodes = item.nodes();
    if (*id >= first_site_id) items.emplace(static_cast<int>(*id), item);
  }
  auto gpus = gpu_ids_.empty() ? items.begin() : items.end();
  for (auto id = gpu_ids_.begin(); id != gpu_ids_.end() && gpus == items.end(); ++id) gpus = items.find(*id);
  for (const auto& [id, item] : items) (gpus != items.end() && id == gpus->first ? taken_ : left_).insert(id);
  if (gpus == items.end()) return;
  if (guesses_ && row.job.nodes > 0 && gpus->second.count() > most_on_a_node * row.job.nodes) {
    throw InputError(fmt::format("{} cannot be GPUs. Give their id in Slurm's tres_table as 'gpu_tres'",
                                 in_quotes(gpus->second.whole)));
  }
  add_gpus(row.job, "", gpus->second.count());
}

std::optional<std::string> TresReader::warning() const {
  if (!guesses_ || taken_.empty()) return std::nullopt;
  std::vector<int> others;
  std::ranges::set_difference(left_, taken_, std::back_inserter(others));
  return fmt::format(
      "its log has TRES by id, and GPUs are taken to be {}{}{}. Check with 'sacctmgr show tres', and give "
      "'gpu_tres'",
      fmt::join(taken_, ", "), others.empty() ? "" : ", but not ", fmt::join(others, ", "));
}

}  // namespace clustersim
