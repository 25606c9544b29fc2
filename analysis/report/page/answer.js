// What a run comes to, and how far to trust it.

const MOST_VERDICTS = 6;

const jobsOf = (run) => Object.entries(run.summary.jobs);
// Its cost has a section of its own.
const ownHeadlines = (job) => job.headlines.filter(({ path, unless }) => path !== "cost" && !isNumber(job[unless]));

function hardwareInWords({ cluster }) {
  const groups = Object.entries(cluster.node_groups ?? {}).map(
    ([name, group]) => `${digits(group.count)} × ${group.server || name}${group.gpu ? ` (${group.gpu})` : ""}`,
  );
  return `${counted(cluster.gpus, "GPU")} in ${groups.join(", ")}`;
}

// What makes a job's figures no answer.
function faultsOf(job) {
  const status = {
    "not-submitted": "was not yet submitted",
    waiting: "was still waiting at the end",
    running: `was still running at the end, ${job.words.progress} done`,
  };
  return [
    ...job.verdict.faults,
    job.status !== "completed" && (status[job.status] ?? `ended as ${job.status}`),
  ].filter(Boolean);
}

const gpuTypes = (job) => (job.gpu_types ?? []).join(", ");

function jobInWords(job) {
  const gpus = job.gpus > 0 ? ` on ${counted(job.gpus, "GPU")}` : "";
  const time = job.status === "completed" ? ` in ${shown(job.end_s - job.start_s, TIME)}` : "";
  const wait = job.wait_s > 0 ? `, after waiting ${job.words.wait_s}` : "";
  if (job.start_s === null) return `is a ${job.kind} job${gpus}`;
  return `${job.verdict.action || "runs"}${gpus}${time}${wait}`;
}

// What became of those of a stream's jobs that did not complete: "3 timed out".
const lostJobs = (job) =>
  ["timed_out", "failed", "rejected", "unfinished"]
    .filter((key) => isNumber(job.submitted) && job[key] > 0)
    .map((key) => `${digits(job[key])} ${key.replace("_", " ")}`);

function interruptionsInWords({ interruptions: stops, words }) {
  const causes = [
    ["failures", "failure"],
    ["preemptions", "preemption"],
  ]
    .filter(([key]) => stops?.[key] > 0)
    .map(([key, noun]) => counted(stops[key], noun));
  if (causes.length === 0) return false;
  const requeued = stops.requeued_s > 0 ? `, and was back in the queue for ${words.interruptions.requeued_s}` : "";
  return ` It lost ${words.interruptions.lost_s} to ${causes.join(" and ")}${requeued}.`;
}

const headlineTiles = (headlines) => headlines.length > 0 && element("div.tiles", headlines.map(tile));

const gradeInWords = (grade) => element(grade === "measured" ? "b" : "b.bad", capitalized(grade));
const evidenceInWords = ({ grade, reasons }) => [gradeInWords(grade), ". ", reasons.join(" ")];

function replicasInWords(interval) {
  const [low, high] = [interval?.low.replicas, interval?.high.replicas];
  return low && low !== high && note(`It may need ${low} ${high ? `to ${high}` : "or more"} replicas.`);
}

function jobVerdict([name, job]) {
  const { success, lines } = job.verdict;
  const said = Object.entries(lines).map(([label, text]) => text && labelled(label, text));
  const tiles = headlineTiles(ownHeadlines(job));
  const faults = faultsOf(job);
  const outcome =
    faults.length > 0
      ? [", but ", element("b.bad", faults.join(" and "))]
      : success && [", and ", element("b.good", success)];
  return element(
    "div.verdict",
    element(
      "h3",
      [element("b", name), " ", jobInWords(job), outcome, ".", interruptionsInWords(job)],
      lostJobs(job).length > 0 && [" Of its jobs, ", element("b.bad", lostJobs(job).join(", ")), "."],
    ),
    gpuTypes(job) && note(`GPU type: ${gpuTypes(job)}.`),
    tiles || element("span.settings", said),
    tiles && lines.ECMP && note(`These are of one typical ECMP hashing. ${lines.ECMP}.`),
    tiles && replicasInWords(job.interval),
    tiles && job.evidence && element("p.note", evidenceInWords(job.evidence)),
  );
}

function jobTable(run) {
  const rows = jobsOf(run).map(([name, job]) => {
    const [first] = ownHeadlines(job);
    return [
      name,
      job.kind,
      element("span.bad", [...faultsOf(job), ...lostJobs(job)].join(", ")),
      first && `${first.title}: ${first.text}`,
      job.verdict.trust,
      gpuTypes(job),
      job.words.gpus,
      job.words.wait_s,
      job.words.end_s,
    ];
  });
  return table("llllllr", ["Job", "Kind", "Trouble", "Result", "80% interval", "GPU type", "GPUs", "Waited", "Ended at"], rows);
}

const measuredErrors = (runs) =>
  grouped(
    runs
      .flatMap((run) => Object.entries(run.summary.words.accuracy ?? {}))
      .flatMap(([kind, errors]) => Object.values(errors).map((error) => ({ kind, ...error }))),
    (error) => `${error.kind} ${error.meaning} ${error.left_out}`,
  ).map(([, alike]) => alike[0]);

const hasIntervals = (runs) => runs.flatMap(jobsOf).some(([, job]) => job.interval);

// `ranges` says where the page has its intervals, if it has any. `grades` are lines on the evidence.
function trustCallout(ranges, grades = []) {
  return element(
    "div.callout",
    element("b", "How far to trust this. "),
    "These are simulated figures. ",
    ranges
      ? `${ranges} 80% prediction intervals: one real run in five is outside. The error of other figures is not known.`
      : "None of them has an interval for its error.",
    grades.length > 0 &&
      element(
        "ul",
        grades.map((line) => element("li", line)),
      ),
  );
}

function answerSection(run) {
  const jobs = jobsOf(run);
  return section(
    "The answer",
    jobs.length > MOST_VERDICTS ? jobTable(run) : jobs.map(jobVerdict),
    furtherJobs(run),
    costVerdict(run),
    warningList(run.summary.warnings),
    trustCallout(hasIntervals([run]) && "The ranges are"),
  );
}

function assumptionsSection(run) {
  const errors = measuredErrors([run]).map((error) => [
    capitalized(error.kind),
    capitalized(error.meaning),
    error.left_out,
    error.fitted,
    error.rows,
    error.sources,
  ]);
  const setting = ({ key, value }) => labelled(key, value.replace(/^\((.*)\)$/, "$1"));
  const settings = grouped(run.tables.settings ?? [], (row) => row.topic).map(([topic, rows]) => [
    element("b", capitalized(topic)),
    element("span.settings", rows.map(setting)),
  ]);
  return section(
    "Assumptions and measured error",
    table(
      "llr",
      ["Kind of job", "Figure", "Error when left out", "Error when fitted", "Measurements", "Sources"],
      errors,
    ),
    errors.length > 0 &&
      note(
        "Each is the mean error of the built-in constants on published measurements. “Left out” predicts " +
          "each source with constants fitted to the others, which is the guide for a new cluster. A single case can be further off.",
      ),
    table("l", ["Of", "Settings, given or by default"], settings),
    run.scenario &&
      folded(`Every setting and constant (seed ${run.summary.seed}, clustersim ${run.program_version})`, run.scenario),
  );
}
