#include "cli/python/policies.h"

#include <fmt/core.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>

#include "workloads/job/job.h"
#include "workloads/job/link_loads.h"
#include "workloads/kinds/serving/batch_scheduler.h"

namespace py = pybind11;
using namespace pybind11::literals;

namespace clustersim {
namespace {

// A part of the simulation that a policy may use until it returns. Python may keep the handle for longer.
template <class Part>
class Lent {
 public:
  explicit Lent(Part* part) : part_(std::make_shared<Part*>(part)) {}

  Part& operator*() const {
    if (*part_ == nullptr)
      throw std::runtime_error("This can be used only until the policy that was given it returns.");
    return **part_;
  }
  Part* operator->() const { return &**this; }
  void take_back() const { *part_ = nullptr; }

 private:
  std::shared_ptr<Part*> part_;
};

template <class Part>
struct Loan : NonCopyable {
  explicit Loan(Part* part) : lent(part) {}
  ~Loan() { lent.take_back(); }

  Lent<Part> lent;
};

std::optional<double> in_seconds(std::optional<Seconds> time) {
  return when(time.has_value(), time.value_or(Seconds{}).value);
}

struct JobView {
  explicit JobView(const Job& job)
      : name(job.name),
        kind(job.kind),
        user(job.user),
        priority(job.priority),
        time_limit(in_seconds(job.time_limit)) {}

  std::string name, kind, user;
  int priority;
  std::optional<double> time_limit;
};

struct JobStateView : JobView {
  JobStateView(JobState own, std::size_t listed_at) : JobView(*own.job), state(std::move(own)), place(listed_at) {}

  JobState state;
  std::size_t place;  // in the queue, when it was listed there
};

struct VacancyView : Vacancy {
  Lent<const LinkLoads> links;
};

struct ShapeView {
  int gpus, block;
  bool independent;
  JobView job;
};

using Replicas = std::span<const BatchScheduler* const>;

struct ReplicaView {
  const BatchScheduler* operator->() const { return (*all)[place]; }

  Lent<const Replicas> all;
  std::size_t place;
};

using QueueView = Lent<JobQueue>;

// A job is named by itself or by its place. None for one that is not in the queue.
std::optional<std::size_t> place_of(JobQueue& queue, const py::object& job) {
  if (!py::isinstance<JobStateView>(job))
    return py::module_::import("operator").attr("index")(job).cast<std::int64_t>();
  const auto& view = job.cast<const JobStateView&>();
  const auto is_at = [&](std::size_t place) { return queue.state_at(place).id == view.state.id; };
  if (queue.at(view.place) != nullptr && is_at(view.place)) return view.place;
  for (std::size_t place = 0; queue.at(place) != nullptr; ++place) {
    if (is_at(place)) return place;
  }
  return std::nullopt;
}

std::vector<JobStateView> waiting_jobs(const QueueView& queue) {
  std::vector<JobStateView> jobs;
  for (std::size_t place = 0; queue->at(place) != nullptr; ++place) {
    if (JobState state = queue->state_at(place); !state.group) jobs.emplace_back(std::move(state), place);
  }
  return jobs;
}

std::vector<JobStateView> running_jobs(const QueueView& queue) {
  std::vector<JobStateView> jobs;
  for (JobState& state : queue->running()) jobs.emplace_back(std::move(state), 0);
  return jobs;
}

// The run destroys it without the GIL.
py::dict policy_state(const QueueView& queue) {
  std::any& state = queue->state();
  const auto destroy = [](const py::dict* dict) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    delete dict;
    PyGILState_Release(gil);
  };
  if (!state.has_value()) state = std::shared_ptr<py::dict>(new py::dict, destroy);
  return *std::any_cast<const std::shared_ptr<py::dict>&>(state);
}

void bind_jobs(py::module_& module) {
  py::class_<JobView>(module, "Job")
      .def_readonly("name", &JobView::name)
      .def_readonly("kind", &JobView::kind)
      .def_readonly("user", &JobView::user)
      .def_readonly("priority", &JobView::priority)
      .def_readonly("time_limit_s", &JobView::time_limit);
  using View = JobStateView;
  py::class_<View, JobView>(module, "JobState")
      .def_property_readonly("id", [](const View& job) { return job.state.id; })
      .def_property_readonly("gpus", [](const View& job) { return job.state.gpus; })
      .def_property_readonly("submit_s", [](const View& job) { return job.state.submit.seconds().value; })
      .def_property_readonly("start_s",
                             [](const View& job) {
                               return when(job.state.first_start != Time::never(),
                                           job.state.first_start.seconds().value);
                             })
      .def_property_readonly("attained_s", [](const View& job) { return job.state.attained.value; })
      .def_property_readonly("time_left_s", [](const View& job) { return in_seconds(job.state.time_left); })
      .def_property_readonly("preemptions", [](const View& job) { return job.state.preemptions; })
      .def_property_readonly("preemptible", [](const View& job) { return job.state.preemptible; })
      .def_property_readonly("group", [](const View& job) { return job.state.group; })
      .def(
          "__eq__", [](const View& a, const View& b) { return a.state.id == b.state.id; }, py::is_operator())
      .def("__hash__", [](const View& job) { return job.state.id; })
      .def("__repr__", [](const View& job) { return fmt::format("<job {} '{}'>", job.state.id, job.name); });
  py::class_<NodeGroupState>(module, "NodeGroup")
      .def_readonly("name", &NodeGroupState::name)
      .def_readonly("gpu", &NodeGroupState::gpu)
      .def_readonly("gpus", &NodeGroupState::gpus)
      .def_readonly("free", &NodeGroupState::free);
}

void bind_queue(py::module_& module) {
  const auto at = [](const QueueView& queue, std::int64_t place) -> std::optional<JobStateView> {
    if (place < 0) throw py::index_error(fmt::format("places count from 0, so there is no place {}", place));
    if (queue->at(place) == nullptr) return std::nullopt;
    return JobStateView(queue->state_at(place), place);
  };
  const auto could_start = [](const QueueView& queue, const py::object& job) {
    const std::optional<std::size_t> place = place_of(*queue, job);
    return place && queue->could_start(*place);
  };
  const auto try_start = [](const QueueView& queue, const py::object& job, const py::object& group) {
    const std::optional<std::size_t> place = place_of(*queue, job);
    if (!place || group.is_none()) return place && queue->try_start(*place);
    return queue->try_start(*place,
                            py::str(py::isinstance<NodeGroupState>(group) ? py::object(group.attr("name")) : group));
  };
  const auto reserve = [](const QueueView& queue, const py::object& job) {
    if (const std::optional<std::size_t> place = place_of(*queue, job)) queue->reserve(*place);
  };
  const auto wake_at = [](const QueueView& queue, double time) {
    if (std::isnan(time) || time < 0) throw py::value_error(fmt::format("wake_at needs a time, not {}", time));
    queue->wake_at(Seconds{time} < Time::never().seconds() ? Time::nearest(Seconds{time}) : Time::never());
  };
  py::class_<QueueView>(module, "JobQueue")
      .def("at", at, "place"_a)
      .def("waiting", waiting_jobs)
      .def("running", running_jobs)
      .def("node_groups", [](const QueueView& queue) { return queue->node_groups(); })
      .def("now", [](const QueueView& queue) { return queue->now().seconds().value; })
      .def("state", policy_state)
      .def("backfill_depth", [](const QueueView& queue) { return queue->backfill_depth(); })
      .def("cluster_is_full", [](const QueueView& queue) { return queue->cluster_is_full(); })
      .def("could_start", could_start, "job"_a)
      .def("try_start", try_start, "job"_a, "group"_a = py::none())
      .def("reserve", reserve, "job"_a)
      .def("cancel_reservations", [](const QueueView& queue) { queue->cancel_reservations(); })
      .def(
          "preempt", [](const QueueView& queue, const JobStateView& job) { queue->preempt(job.state.id); }, "job"_a)
      .def(
          "suspend",
          [](const QueueView& queue, const JobStateView& job, double overhead) {
            queue->suspend(job.state.id, Seconds{overhead});
          },
          "job"_a, "overhead_s"_a = 0.0)
      .def("wake_at", wake_at, "time_s"_a);
}

void bind_placement(py::module_& module) {
  using View = VacancyView;
  py::class_<View>(module, "Vacancy")
      .def_readonly("node", &View::node)
      .def_readonly("free", &View::free)
      .def_readonly("most", &View::most)
      .def_readonly("domain", &View::domain)
      .def_readonly("leaf", &View::leaf)
      .def_readonly("pod", &View::pod)
      .def_readwrite("take", &View::take)
      .def_property_readonly("nic_load", [](const View& own) { return own.links->of_nics(own.node); })
      .def_property_readonly("uplink_load", [](const View& own) { return own.links->of_uplinks(own.node); })
      .def("__repr__", [](const View& own) { return fmt::format("<{} free on node {}>", own.free, own.node); });
  py::class_<ShapeView>(module, "PlacementShape")
      .def_readonly("gpus", &ShapeView::gpus)
      .def_readonly("block", &ShapeView::block)
      .def_readonly("independent", &ShapeView::independent)
      .def_readonly("job", &ShapeView::job);
  const auto between = [](RandomStream& random, std::int32_t low, std::int32_t high) {
    if (low > high) throw py::value_error(fmt::format("there is no number from {} to {}", low, high));
    return random.between(low, high);
  };
  py::class_<RandomStream>(module, "RandomStream")
      .def("uniform", &RandomStream::uniform)
      .def("between", between, "low"_a, "high"_a);
}

void bind_routing(py::module_& module) {
  py::class_<Request>(module, "Request")
      .def_readonly("id", &Request::id)
      .def_readonly("input_tokens", &Request::input_tokens)
      .def_readonly("output_tokens", &Request::output_tokens)
      .def_readonly("prefix_blocks", &Request::prefix_blocks)
      .def_property_readonly("prefilled", [](const Request& request) { return request.prefilled > 0; });
  using View = ReplicaView;
  py::class_<View>(module, "Replica")
      .def_property_readonly("number", [](const View& replica) { return replica->number(); })
      .def_property_readonly("load", [](const View& replica) { return replica->load(); })
      .def_property_readonly("running", [](const View& replica) { return replica->running(); })
      .def(
          "cached_tokens", [](const View& own, const Request& request) { return own->cached_tokens(request); },
          "request"_a);
}

[[noreturn]] void refuse_answer(const py::handle& answer, std::string_view wanted) {
  throw std::runtime_error(
      fmt::format("it returned {:.80}, and must return {}", std::string(py::repr(answer)), wanted));
}

void schedule_in_python(const py::handle& policy, JobQueue& queue) {
  const Loan loan(&queue);
  policy(QueueView(loan.lent));
}

std::vector<Vacancy> place_in_python(const py::handle& policy, const std::vector<Vacancy>& vacancies,
                                     const PlacementShape& shape, RandomStream random) {
  const Loan loan(shape.links);
  py::list views;
  for (const Vacancy& vacancy : vacancies) views.append(VacancyView{vacancy, loan.lent});
  const py::object answer =
      policy(views, ShapeView{shape.gpus, shape.block, shape.independent, JobView(*shape.job)}, RandomStream(random));
  constexpr std::string_view wanted = "a list of the vacancies that it takes from, or [] to wait";
  if (!py::isinstance<py::iterable>(answer)) refuse_answer(answer, wanted);
  std::vector<Vacancy> chosen;
  for (const py::handle vacancy : answer) {
    if (!py::isinstance<VacancyView>(vacancy)) refuse_answer(answer, wanted);
    chosen.push_back(static_cast<const Vacancy&>(vacancy.cast<const VacancyView&>()));
  }
  return chosen;
}

std::size_t route_in_python(const py::handle& policy, const Replicas replicas, const Request& request,
                            std::size_t turn) {
  const Loan loan(&replicas);
  py::list views(replicas.size());
  for (std::size_t place = 0; place < replicas.size(); ++place) views[place] = ReplicaView{loan.lent, place};
  const py::object answer = policy(views, Request(request), turn);
  if (py::isinstance<ReplicaView>(answer)) {
    const auto& replica = answer.cast<const ReplicaView&>();
    return std::ranges::find(replicas, replica.operator->()) - replicas.begin();
  }
  if (py::isinstance<py::bool_>(answer) || PyIndex_Check(answer.ptr()) == 0) {
    refuse_answer(answer, "one of the replicas, or its place among them");
  }
  return PyNumber_AsSsize_t(answer.ptr(), nullptr);
}

// The rows hold no reference to their functions, so that they can be copied without the GIL.
template <class Policy>
void add_rows(Registry<Policy>& registry, const py::dict& all, const char* kind, const auto& row_for) {
  for (const auto& [key, function] : py::dict(all[kind])) {
    const auto name = py::cast<std::string>(key);
    if (std::ranges::count(registry, name, &Named<Policy>::name) > 0) {
      throw InputError(fmt::format("There is a built-in {} policy '{}'. Give yours another name.", kind, name));
    }
    registry.push_back({name, {row_for(function)}});
  }
}

}  // namespace

void bind_policy_views(py::module_& module) {
  bind_jobs(module);
  bind_queue(module);
  bind_placement(module);
  bind_routing(module);
}

void add_policies(Registries& registries, const py::dict& policies, PythonCall& python) {
  add_rows(registries.scheduling_policies, policies, "scheduling", [&python](py::handle policy) {
    return [&python, policy](JobQueue& queue) { python.in_python([&] { schedule_in_python(policy, queue); }); };
  });
  add_rows(registries.placement_policies, policies, "placement", [&python](py::handle policy) {
    return [&python, policy](const std::vector<Vacancy>& vacancies, const PlacementShape& shape, RandomStream random) {
      return python.in_python([&] { return place_in_python(policy, vacancies, shape, random); });
    };
  });
  add_rows(registries.routing_policies, policies, "routing", [&python](py::handle policy) {
    return [&python, policy](Replicas replicas, const Request& request, std::size_t turn) {
      return python.in_python([&] { return route_in_python(policy, replicas, request, turn); });
    };
  });
}

}  // namespace clustersim
