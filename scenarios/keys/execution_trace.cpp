#include "scenarios/importers/chakra.h"
#include "scenarios/keys/builtin.h"
#include "scenarios/language/documents.h"
#include "scenarios/language/form.h"
#include "scenarios/text/input_file.h"
#include "workloads/performance/kernels/roofline.h"

namespace clustersim {

void declare(Keys& keys, ExecutionTraceWorkload& job) {
  struct Groups {
    ChakraGroups ranks;
    std::string sha256;
  };
  const auto groups = std::make_shared<Groups>();
  const auto read_groups = [groups](const InputFile& file) { *groups = {read_chakra_groups(file), file.sha256}; };
  const auto read_trace = [groups, &job](const RankFiles& files, Documents& documents) {
    job.digest = sha256(files.sha256 + groups->sha256);
    job.trace = documents.derived<ExecutionTrace>(job.digest + files.pattern, [&] {
      return read_chakra({static_cast<int>(files.paths.size()), [&](int rank) { return files.path_of(rank); },
                          [&](int rank) { return read_bytes(files.paths[rank], most_table_bytes); }},
                         groups->ranks);
    });
  };
  keys.optional("groups", file_slot(read_groups), R"(A JSON file of the ranks in each communicator: `{"1": [0, 1]}`.)")
      .default_is("those that the trace lists, and one of all ranks");
  keys.required("files", rank_files_slot(read_trace),
                "The Chakra trace of each rank, plain or gzipped: a path with `{rank}` in it. Each rank takes a GPU.");
  keys.optional("steps", job.steps, "How many times the trace runs, back to back.").at_least(1);
  keys.optional("recorded_on", job.speed.recorded_on,
                "The GPU that recorded it, from which its kernels' times are scaled.")
      .from_catalog("gpus")
      .default_is("none: they take as long on any GPU");
  keys.optional("precision", job.speed.precision, precisions(),
                "Of its arithmetic, where a time is scaled or modelled.");
  keys.after([&job] {
    if (!job.speed.recorded_on) return;
    run_under({"precision"}, [&] { return peak_rate(*job.speed.recorded_on, job.speed.precision); });
  });
}

}  // namespace clustersim
