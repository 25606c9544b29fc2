// The sections about one run, below its answer.

const MEASURES = new Map([
  ["ttft_s", "Time to the first token"],
  ["tpot_s", "Time for each further token"],
  ["latency_s", "Time for a whole request"],
  ["job_wait_s", "Wait in the queue"],
]);

function breakdownSection(run) {
  const ofJob = ([name, job]) => {
    const [time, memory] = [partsOf(job.breakdown_s), partsOf(job.memory_bytes)];
    return [
      time.length > 0 && figure("", `${name}: one step`, `${job.words.step_time_s} in all.`, partsChart(time, TIME)),
      memory.length > 0 &&
        figure("", `${name}: memory`, `${job.words.memory_bytes.total} on the fullest GPU.`, partsChart(memory, BYTES)),
    ];
  };
  const ofAll = (key, title, scale) => {
    const rows = jobsOf(run).map(([name, job]) => [name, partsOf(job[key])]);
    const known = rows.filter(([, parts]) => parts.length > 0);
    return known.length > 0 && figure(".wide", title, "", stackedChart(known, scale));
  };
  const areMany = jobsOf(run).filter(([, job]) => job.breakdown_s || job.memory_bytes).length > MOST_VERDICTS;
  return section(
    "Where time and memory go",
    figures(
      areMany
        ? [ofAll("breakdown_s", "One step", TIME), ofAll("memory_bytes", "Memory of the fullest GPU", BYTES)]
        : jobsOf(run).map(ofJob),
    ),
  );
}

const GPU_TIME = new Map(
  Object.entries({
    computing: ["Computing", "#2f6fb3"],
    communicating: ["Communicating", "#e8893c"],
    bubble: ["Waiting for other GPUs", "#d1ab2e"],
    input_stall: ["Waiting for input", "#4fb0c6"],
    checkpoint: ["Checkpointing", "#3a9c78"],
    held_idle: ["Held but idle", "#9db9d8"],
    lost_to_failure: ["Lost to failures", "#c9514f"],
    lost_to_preemption: ["Lost to preemption", "#d37fb0"],
    down: ["Down", "var(--down)"],
    spare: ["Spare", "#8467b8"],
    idle_with_jobs_waiting: ["Idle while jobs wait", "#8a94a0"],
    idle: ["Idle", "var(--idle)"],
  }),
);

function gpuTimeFigures({ summary: { cluster, words }, tables }) {
  const held = `Jobs held ${words.cluster.allocation} of it.`;
  const { "series/gpu_time": account, "series/utilization": use } = tables;
  if (!account?.length) {
    return (
      use?.length > 0 &&
      figure(
        "",
        "GPU time",
        held,
        seriesChart(
          [
            ["Held by jobs", use, "allocation"],
            ["Computing", use, "compute_utilization"],
          ],
          "GPU time",
          SHARE,
        ),
      )
    );
  }
  const parts = [...GPU_TIME].filter(([key]) => cluster.gpu_time[key] >= 0.0005);
  const failures = [
    ["gpu", "GPU"],
    ["node", "node"],
    ["link", "link"],
  ]
    .filter(([key]) => cluster.failures?.[key] > 0)
    .map(([key, noun]) => counted(cluster.failures[key], noun));
  return [
    figure(
      "",
      "What the GPU time went to",
      failures.length > 0 ? `${held} Failed: ${failures.join(", ")}.` : held,
      partsChart(
        parts.map(([key, [label, color]]) => [label, cluster.gpu_time[key], color]),
        SHARE,
      ),
    ),
    figure(
      "",
      "GPU time as the run went",
      "In the same colours.",
      seriesChart(
        parts.map(([key, [label, color]]) => [label, account, key, color]),
        "GPU time",
        SHARE,
        true,
      ),
    ),
  ];
}

const queueLines = (rows) => [
  ["Jobs waiting", rows, "jobs"],
  ["GPUs that they want", rows, "gpus"],
];

function queueFigures({ summary: { cluster, words }, tables: { "series/queue": queue, log } }) {
  if (!queue?.some((row) => row.jobs > 0)) return null;
  const size = (most) => (most <= 2 ? counted(most, "GPU") : `${digits(most / 2 + 1)} to ${digits(most)} GPUs`);
  const sizes = (words.cluster.queue?.by_size ?? []).map((group, i) => [
    size(cluster.queue.by_size[i].most_gpus),
    group.jobs,
    ...["p50", "p90", "p99"].map((key) => group.wait_s[key] ?? "-"),
  ]);
  return [
    !log && figure("", "The job queue", "The mean in each stretch of time.", seriesChart(queueLines(queue), "Count", COUNT)),
    sizes.length > 0 &&
      figure("", "Waits by size of job", "", table("lr", ["Size", "Jobs", "Median", "p90", "p99"], sizes)),
  ];
}

function recordedWaitFigures(run) {
  const parts = [
    ["mean", "Mean"],
    ["p50", "Median"],
    ["p90", "p90"],
    ["p99", "p99"],
    ["max", "Longest"],
  ];
  return jobsOf(run)
    .filter(([, job]) => job.recorded_wait_s)
    .map(([name, { waits_agree: agree, words }]) =>
      figure(
        "",
        `${name}: recorded against simulated waits`,
        agree === false
          ? "They disagree. If this is the cluster that wrote the log, do not extrapolate from its waits."
          : "Of the same jobs, from when each was eligible to start.",
        table(
          "lr",
          ["Wait", "Recorded", "Simulated"],
          parts.map(([key, title]) => [title, words.recorded_wait_s[key], words.job_wait_s[key]]),
        ),
      ),
    );
}

function groupUseFigure({ summary: { cluster, words } }) {
  const rows = Object.entries(cluster.node_groups ?? {})
    .filter(([, group]) => isNumber(group.allocation))
    .map(([name, group]) => [name, group.gpu, digits(group.count), words.cluster.node_groups[name].allocation]);
  const heading = ["Group", "GPU", "Nodes", "Held"];
  return rows.length > 1 && figure("", "Use by node group", "Of each one's own GPU time.", table("llr", heading, rows));
}

function serviceFigures({ tables: { "series/serving": rows } }) {
  const lines = (key) => grouped(rows, (row) => row.line).map(([name, own]) => [name, own, key]);
  return (
    rows?.length > 0 && [
      figure("", "Requests in the service", "Waiting or running.", seriesChart(lines("in_flight"), "Requests", COUNT)),
      figure("", "KV cache in use", "On a replica that decodes.", seriesChart(lines("kv_cache_use"), "Cache", SHARE)),
    ]
  );
}

// A quantile is {line, measure, share, value}.
function latencySection(quantiles, remark) {
  const measures = [...MEASURES].filter(([measure]) =>
    quantiles.some((row) => row.measure === measure && row.share < 1 && row.value > 0),
  );
  const charts = measures.map(([measure, title]) => {
    const lines = grouped(
      quantiles.filter((row) => row.measure === measure),
      (row) => row.line,
    );
    const value = (share) => shown(lines[0][1].find((row) => row.share === share).value, TIME);
    return figure(
      measures.length === 3 ? ".third" : "",
      title,
      lines.length === 1 && `${lines[0][0]}: median ${value(0.5)}, p99 ${value(0.99)}, longest ${value(1)}.`,
      distributionChart(lines),
    );
  });
  return section("Latency", figures(charts), remark);
}

function detailSections(run) {
  return [
    networkSection(run),
    section(
      "Timeline",
      run.tables.log ? sharedClusterFigures(run) : figures(placementFigure(run)),
      figures(spanFigure(run)),
    ),
    breakdownSection(run),
    section(
      "Utilization and queues",
      figures(gpuTimeFigures(run), queueFigures(run), serviceFigures(run)),
      figures(recordedWaitFigures(run), groupUseFigure(run)),
      figures(waitReasonsFigure(run), attemptsFigure(run)),
      leftOutNote(run, "series/serving"),
    ),
    latencySection(
      (run.tables.quantiles ?? []).map((row) => ({ ...row, line: row.job })),
      [figures(latencyPartsFigure(run)), leftOutNote(run, "quantiles")],
    ),
    costSection(run),
    assumptionsSection(run),
  ];
}

function runPage(run) {
  return {
    lead: `${hardwareInWords(run.summary)}, simulated for ${run.summary.words.makespan_s}`,
    sections: [answerSection(run), ...detailSections(run)],
  };
}
