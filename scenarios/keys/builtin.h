#pragma once

// The keys of the built-in types, as far as one file of this folder needs another's, or a type is read on its own. Any
// other `declare` stands in its file above the one that nests it.

#include "scenarios/language/keys.h"
#include "workloads/kinds/collective.h"
#include "workloads/kinds/execution_trace/execution_trace.h"
#include "workloads/kinds/fixed.h"
#include "workloads/kinds/flows.h"
#include "workloads/kinds/replay.h"
#include "workloads/kinds/serving/serving.h"
#include "workloads/kinds/stream.h"
#include "workloads/kinds/training/training.h"
#include "workloads/operations/scenario.h"

namespace clustersim {

void declare(Keys& keys, Scenario& scenario);
void declare(Keys& keys, KeptOutPoint& point);
void declare(Keys& keys, CollectiveLibrary& library);
void declare(Keys& keys, SchedulerSpec& scheduler);
void declare(Keys& keys, FailureSpec& failures);
void declare(Keys& keys, SiteSpec& site);
void declare(Keys& keys, CloudSpec& cloud);

void declare(Keys& keys, ClusterSpec& cluster);
void declare(Keys& keys, Server& server);
void declare(Keys& keys, Gpu& gpu);
void declare(Keys& keys, Architecture& architecture);
void declare(Keys& keys, LinkTechnology& technology);
void declare(Keys& keys, FileSystem& storage);

void declare(Keys& keys, Job& job);
void declare(Keys& keys, TrainingWorkload& job);
void declare(Keys& keys, ServingWorkload& service);
void declare(Keys& keys, CollectiveWorkload& job);
void declare(Keys& keys, ExecutionTraceWorkload& job);
void declare(Keys& keys, FlowsWorkload& job);
void declare(Keys& keys, FixedWorkload& job);
void declare(Keys& keys, StreamWorkload& job);
void declare(Keys& keys, ReplayWorkload& replay);

void declare(Keys& keys, SlowGpu& slow);
void declare(Keys& keys, SearchRecord& search);
void declare(Keys& keys, LayerType& type);
void declare(Keys& keys, Quantization& quantization);
void declare(Keys& keys, Model& model);
Registry<Dispatch> serving_dispatches();
void declare(Keys& keys, EngineCorrection& correction);
void declare(Keys& keys, ServingSoftware& software);
void declare(Keys& keys, InputSettings& input);
void declare(Keys& keys, CheckpointSettings& checkpoint);

// These add keys to the map that `keys` belongs to.
void declare_workload(Keys& keys, Job& job);        // `kind`, and the keys of that kind
void declare_model(Keys& keys, Model& model);       // `model`: a name, a map, or a file such as a Hugging Face config
void declare_media_size(Keys& keys, Media& media);  // `resolution` and `frames`
void declare(Keys& keys, Media& media);             // those and `denoising_steps`
void declare_load_from(Keys& keys, std::optional<Store>& store);
// `count`, `duration` and `arrival`, which it returns. The next adds that one of the first two is required.
Key declare_load_keys(Keys& keys, Load& load);
void declare(Keys& keys, Load& load);
// `file` and the keys that say how to read it, for a model that is read before them.
void declare_request_log(Keys& keys, Requests& requests, const Model& model);

Registry<Precision> precisions();

// The `job` of a stream's template. The template's `draw` reads the job's keys again with new random numbers.
Slot template_slot(JobTemplate& entry);

}  // namespace clustersim
