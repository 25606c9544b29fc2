#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/sweep/points.h"
#include "analysis/sweep/result.h"

namespace clustersim {
namespace {

struct ShardFile {
  std::string path;
  SweepResult result;
};

// "a, b, c", or the first few and how many more.
std::string first_few(const std::vector<std::string>& items) {
  constexpr std::ptrdiff_t most = 20;
  const std::string list = listed({items.begin(), items.begin() + std::min(std::ssize(items), most)});
  return std::ssize(items) > most ? fmt::format("{} and {} more", list, items.size() - most) : list;
}

// The shards of the sweep that most of the files belong to, in order.
std::vector<const ShardFile*> whole_set(const std::vector<ShardFile>& files) {
  const auto sweep_of = [](const ShardFile& file) {
    return std::pair(file.result.identity.fingerprint, file.result.shard.count);
  };
  std::map<std::pair<std::string, std::int64_t>, int> votes;
  for (const ShardFile& file : files) ++votes[sweep_of(file)];
  const ShardFile& usual =
      *std::ranges::max_element(files, {}, [&](const auto& file) { return votes[sweep_of(file)]; });

  std::string problems;
  std::vector<const ShardFile*> shards(usual.result.shard.count);
  for (const ShardFile& file : files) {
    const auto [index, count] = file.result.shard;
    if (file.result.identity.fingerprint != usual.result.identity.fingerprint) {
      problems += fmt::format(
          "\n  '{}' is of another sweep than '{}': the scenario, a file that it names, an option or "
          "the program differs.",
          file.path, usual.path);
    } else if (count != std::ssize(shards)) {
      problems += fmt::format("\n  '{}' is shard {}/{}, but '{}' is one of {}.", file.path, index, count, usual.path,
                              shards.size());
    } else if (const ShardFile* other = std::exchange(shards[index], &file)) {
      problems += fmt::format("\n  '{}' and '{}' are both shard {}/{}.", other->path, file.path, index, count);
    }
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    if (shards[i] == nullptr) missing.push_back(fmt::format("{}/{}", i, shards.size()));
  }
  if (!missing.empty()) {
    problems += fmt::format("\n  Missing shard{}: {}.", missing.size() > 1 ? "s" : "", first_few(missing));
  }
  if (!problems.empty()) throw InputError("Cannot merge these files:" + problems);
  return shards;
}

void copy_design_rows(const ShardFile& file, DataColumn& whole) {
  const DataColumn* own = file.result.points.find(whole.name);
  if (own == nullptr || own->values.index() != whole.values.index()) {
    throw InputError(
        fmt::format("'{}' is damaged: its column '{}' differs from the other shards'.", file.path, whole.name));
  }
  const auto copy = [&]<class Values>(Values& all) {
    all.resize(file.result.identity.runs());
    const auto& values = std::get<Values>(own->values);
    for (std::int64_t row = 0; row < std::ssize(values); ++row) all[file.result.shard.run(row)] = values[row];
  };
  std::visit(copy, whole.values);
}

}  // namespace

SweepResult merge_shards(const std::vector<std::string>& paths) {
  std::vector<ShardFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, read_sweep_result(StoredFile(path))});
  const std::vector<const ShardFile*> shards = whole_set(files);
  const SweepResult& first = shards.front()->result;

  std::vector<DataColumn> design = first.points.columns;
  std::erase_if(design, OutcomeColumns::holds);
  OutcomeColumns outcomes(first.identity.runs());
  for (const ShardFile* file : shards) {
    const SweepResult& part = file->result;
    if (part.identity.runs() != first.identity.runs()) {
      throw InputError(fmt::format("'{}' is damaged: it counts other runs than the other shards.", file->path));
    }
    for (DataColumn& column : design) copy_design_rows(*file, column);
    for (const DataColumn& column : part.points.columns) {
      if (OutcomeColumns::holds(column)) outcomes.set(part.shard, column);
    }
  }
  return sweep_result(first.identity, {}, first.swept, std::move(outcomes).points_table(std::move(design)),
                      builtin_job_kinds());
}

}  // namespace clustersim
