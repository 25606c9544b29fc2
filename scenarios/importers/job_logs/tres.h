#pragma once

#include <set>

#include "scenarios/importers/job_logs/job_rows.h"

// Slurm's trackable resources, and its names for types of GPU.
namespace clustersim {

// The `type` may be empty, list several with bars, or have a MIG profile in it, as "a100_3g.20gb" does.
void add_gpus(LoggedJob& job, std::string_view type, double count);

// Reads a list such as "cpu=8,gres/gpu=4,node=1" into the row. Throws InputError.
void read_named_tres(std::string_view list, JobRow& row);

// Also reads the lists of Slurm's database, such as "1=8,4=1,1001=4". Ids from 1001 are each site's own.
class TresReader {
 public:
  TresReader(const InputFile& file, std::vector<int> gpu_ids);

  void read(std::string_view list, JobRow& row);
  std::optional<std::string> warning() const;  // if it had to guess

 private:
  bool guesses_;
  std::vector<int> gpu_ids_;  // the first that a job has counts; empty for the lowest of the site's own
  std::set<int> taken_, left_;
};

}  // namespace clustersim
