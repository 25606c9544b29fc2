#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <typeinfo>

#include "scenarios/keys/builtin.h"
#include "scenarios/language/layers.h"

namespace clustersim {
namespace {

constexpr std::uint64_t trial_draws = 16;

TreePtr read_drawn(const Slot& slot, const Given& given, Reader& reader, const Draw& draw) {
  reader.draw = draw;
  TreePtr written = slot->read(given, reader);
  reader.draw.reset();
  return written;
}

// What a template needs to draw jobs after the load is over.
struct JobSource {
  TreePtr written;
  TreePtr workload_keys;  // when nothing else is drawn, as is usual, only these are read again
  Draw::Distributions distributions;
  Job first;
  Scenario scenario;  // without its jobs
  Reader reader;

  Job draw(const RandomStream& random, double tail = 0, Draw::Distributions* learned = nullptr) const {
    static const KeyRules job_key;
    Reader own = reader;
    Job job = workload_keys ? first : Job{};
    const Slot slot = workload_keys ? map_slot([&job](Keys& keys) { declare_workload(keys, job); }) : slot_of(job);
    const Given given{{workload_keys ? workload_keys : written}, job_key, "job", written->place};
    read_drawn(slot, given, own, {random, &distributions, learned, tail});
    return job;
  }

  bool is_drawn(const Tree& tree) const {
    return distributions.contains(&tree) ||
           std::ranges::any_of(tree.entries, [this](const Tree::Entry& entry) { return is_drawn(*entry.value); });
  }

  void find_workload_keys() {
    Declarations workload{.reader = reader};
    workload.pick_kind = [this](const std::vector<std::string>& kinds, std::string_view /*fallback*/) {
      return static_cast<std::size_t>(std::ranges::find(kinds, first.kind) - kinds.begin());
    };
    Keys keys(workload);
    Job scratch;
    declare_workload(keys, scratch);
    std::vector<Tree::Entry> entries;
    for (const Tree::Entry& entry : written->entries) {
      if (workload.find(entry.key) != nullptr) {
        entries.push_back(entry);
      } else if (is_drawn(*entry.value)) {
        return;
      }
    }
    workload_keys = make_map(std::move(entries), written->place);
  }
};

RandomStream trial_stream(std::uint64_t number) { return {number, "trial"}; }

// Other kinds check their keys against each other and work out defaults, so a template is read again for each job. But
// a `fixed` job is only its numbers, and comes in millions. It is read once, and then its numbers are drawn in place.
class FixedJobSource {
 public:
  static bool suits(const Workload& workload) { return typeid(workload) == typeid(FixedWorkload); }

  explicit FixedJobSource(const JobSource& source) {
    static const KeyRules job_key;
    Reader reader = source.reader;
    read_drawn(slot_of(job_), {{source.written}, job_key, "job", source.written->place}, reader,
               {.random = trial_stream(0), .redraws = &redraws_});
    workload_ = std::dynamic_pointer_cast<const FixedWorkload>(std::move(job_.workload));
  }

  Job draw(const RandomStream& random) {
    const std::scoped_lock lock(mutex_);  // simulations that run at once share their scenario
    for (const Draw::Redraw& redraw : redraws_) redraw(random);
    Job job = job_;
    job.workload = std::make_shared<const FixedWorkload>(*workload_);
    return job;
  }

 private:
  std::mutex mutex_;
  Job job_;
  std::shared_ptr<const FixedWorkload> workload_;
  std::vector<Draw::Redraw> redraws_;  // write to the two above
};

std::function<Job(const RandomStream&)> job_drawer(const std::shared_ptr<const JobSource>& source) {
  if (source->distributions.empty()) return [source](const RandomStream& /*random*/) { return source->first; };
  if (FixedJobSource::suits(*source->first.workload)) {
    return
        [fixed = std::make_shared<FixedJobSource>(*source)](const RandomStream& random) { return fixed->draw(random); };
  }
  return [source](const RandomStream& random) {
    try {
      return source->draw(random);
    } catch (const LocatedError& error) {
      throw InputError(error.problem());
    }
  };
}

// Candidates for the largest job: a few random ones, and the one with every number at its highest. There is no
// largest if a draw from further out in the tails changes the number of GPUs.
std::vector<Job> largest_jobs(const JobSource& source, const std::string& name) {
  std::vector<Job> jobs{source.first};
  if (source.distributions.empty()) return jobs;
  for (std::uint64_t i = 1; i < trial_draws; ++i) jobs.push_back(source.draw(trial_stream(i)));
  int further = 0;
  try {
    further = source.draw(trial_stream(0), 4).workload->request().gpus;
    jobs.push_back(source.draw(trial_stream(0), 2));
  } catch (const InputError&) {
    return jobs;  // the highest numbers make no job together
  }
  if (further != jobs.back().workload->request().gpus) {
    throw InputError(
        fmt::format("'count: auto' needs a largest job, but the GPUs of '{}' have no upper limit. Draw them "
                    "from a uniform or a choice",
                    name));
  }
  return jobs;
}

class TemplateForm : public Form {
 public:
  explicit TemplateForm(JobTemplate& entry) : entry_(entry) {}

  TreePtr read(const Given& given, Reader& reader) const override {
    if (reader.draw)
      throw LocatedError(place_of(given), "a stream cannot hold a stream. Put its jobs in the outer mix");
    const auto source = std::make_shared<JobSource>();
    source->written = read_drawn(slot_of(source->first), given, reader, {trial_stream(0)});
    source->reader = {.documents = reader.documents,
                      .registries = reader.registries,
                      .scenario = &source->scenario,
                      .calibration = reader.calibration,
                      .currency = reader.currency};
    if (const Scenario* scenario = reader.scenario) {
      source->scenario = {.name = scenario->name,
                          .seed = scenario->seed,
                          .cluster = scenario->cluster,
                          .collectives = scenario->collectives,
                          .scheduler = scenario->scheduler,
                          .simulation = scenario->simulation};
    }
    source->draw(trial_stream(0), 0, &source->distributions);
    source->find_workload_keys();
    for (std::uint64_t i = 1; i < trial_draws && !source->distributions.empty(); ++i) source->draw(trial_stream(i));
    entry_.example = source->first;
    entry_.varies = !source->distributions.empty();
    entry_.largest = [source, name = entry_.name] { return largest_jobs(*source, name); };
    entry_.draw = job_drawer(source);
    return source->written;
  }

  // Defaults may follow from the numbers drawn, so a template with distributions is stored without them.
  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    if (const TreePtr parallel = written->find("parallel"); parallel && parallel->text == "auto") {
      // Once it was written, the software's default would bind the search.
      std::vector<Tree::Entry> entries = written->entries;
      std::erase_if(entries, [](const Tree::Entry& entry) { return entry.key == "zero" && entry.value->is_default; });
      return without_empty_defaults(make_map(std::move(entries)));
    }
    Job job = entry_.example;
    return entry_.varies ? without_empty_defaults(written) : slot_of(job)->write(written, key, reader);
  }

  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::job, .what = "job"};
  }

 private:
  static TreePtr without_empty_defaults(const TreePtr& tree) {
    if (!tree->is_map()) return tree;
    std::vector<Tree::Entry> entries;
    for (const Tree::Entry& entry : tree->entries) {
      TreePtr value = without_empty_defaults(entry.value);
      if (entry.value->is_default && value->is_map() && value->entries.empty()) continue;
      entries.push_back({entry.key, std::move(value)});
    }
    return make_map(std::move(entries));
  }

  JobTemplate& entry_;
};

}  // namespace

Slot template_slot(JobTemplate& entry) { return std::make_shared<TemplateForm>(entry); }

}  // namespace clustersim
