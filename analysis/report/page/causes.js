// The figures that say why, from the tables that cause_charts.cpp makes.

const CAUSE_WORDS = new Map([
  ["overhead_s", "Outside the engines"],
  ["queue_s", "Queueing"],
  ["prefill_s", "Prefill"],
  ["kv_transfer_s", "KV transfer"],
  ["preempted_s", "Preempted"],
  ["decode_s", "Decoding"],
  ["no_free_gpus_s", "No free GPUs"],
  ["fragmentation_s", "Fragmentation"],
  ["quota_s", "Quota"],
  ["reservation_s", "Reservation"],
  ["priority_s", "Priority"],
]);

// A bar for each label, in seconds or as shares. A row is {part, mean_s}, and a part that no bar has is left out.
function causeChart(rows, labelOf, scale) {
  const present = new Set(rows.filter((row) => row.mean_s > 0).map((row) => row.part));
  function bar([label, own]) {
    const total = own.reduce((sum, row) => sum + row.mean_s, 0);
    const [name, whole] = scale === SHARE ? [`${label}: ${shown(total, TIME)}`, total] : [label, 1];
    const parts = own.filter((row) => present.has(row.part));
    return [name, parts.map((row) => [CAUSE_WORDS.get(row.part), row.mean_s / whole])];
  }
  return stackedChart(grouped(rows, labelOf).map(bar), scale);
}

// Each job's load in a bin lies on top of those before it.
function linkTrafficChart(rows, end, colours) {
  const tops = new Map();
  function block(row) {
    const top = tops.get(row.start_s) ?? 0;
    tops.set(row.start_s, top + 100 * row.load);
    return { ...row, top, height: 100 * row.load };
  }
  const groups = grouped(rows, (row) => row.job).map(([job, own]) => [job, colours.get(job), own.map(block)]);
  const y = valueAxis("Load", SHARE, 1, { min: 0 });
  const describe = (row) => [row.job, `${shown(row.load, SHARE)} of the link`];
  const option = blockOption({ x: timeAxis(end), y, groups, describe, more: { yAxis: y } });
  return zoomable(chart(280, option, "canvas"));
}

function linkTrafficFigure({ summary, tables: { link_traffic: rows } }) {
  if (!rows?.length) return null;
  const links = grouped(rows, (row) => `${keyInWords(row.tier)}: ${row.link}`);
  const colours = new Map(unique(rows.map((row) => row.job)).map((job, i) => [job, colour(i)]));
  return figure(
    ".wide",
    "Whose traffic was on the busiest links",
    `The load of ${links.length > 1 ? "one link" : links[0][0]} over time, by job. ${ZOOM_HINT}`,
    withMenus([["Link", links]], (own) => linkTrafficChart(own, summary.makespan_s, colours), false),
  );
}

function latencyPartsFigure({ tables: { latency_parts: rows } }) {
  if (!rows?.length) return null;
  const isShared = (row) => rows.some((other) => other.job === row.job && other.id !== row.id);
  const label = (row) =>
    `${row.job}${isShared(row) ? ` (${row.id})` : ""}: ${row.one_in === 1 ? "all" : `slowest ${100 / row.one_in}%`}`;
  return figure(
    ".wide",
    "Why requests took as long as they did",
    "The mean latency of completed requests, in its parts.",
    causeChart(rows, label, TIME),
  );
}

function waitReasonsFigure({ tables: { wait_reasons: rows } }) {
  if (!rows?.length) return null;
  const names = unique(rows.map((row) => row.job)).length;
  const cut = names < rows[0].names ? ` These are the ${names} longest of ${digits(rows[0].names)}.` : "";
  return figure(
    ".wide",
    "Why jobs waited",
    `The mean time in the queue of the jobs of each name, also after interruptions, and each reason's share.${cut}`,
    causeChart(rows, (row) => row.job, SHARE),
  );
}

function attemptsFigure({ tables: { attempts: rows } }) {
  if (!rows?.length) return null;
  const lanes = grouped(rows, (row) => row.id).sort(([a], [b]) => a - b);
  const blocks = lanes.flatMap(([, own], lane) => own.map((row) => ({ ...row, top: lane + 0.1, height: 0.8 })));
  const endings = ["completed", "preemption", "running", "failure", "timed-out", "failed"];
  const labels = lanes.map(([id, own]) => `${own[0].job} (${id})`);
  const option = blockOption({
    x: timeAxis(largest(rows.map((row) => row.end_s)), "Time since submission"),
    y: laneAxis(labels),
    apart: true,
    groups: grouped(blocks, (row) => row.ending).map(([end, own]) => [end, colour(endings.indexOf(end)), own]),
    describe: (row) => [
      `${row.job}: attempt ${row.attempt}, ${row.ending}`,
      row.lost_s > 0 && `${shown(row.lost_s, TIME)} was lost`,
    ],
  });
  const which = lanes.length < rows[0].jobs ? `The ${lanes.length} with the most, of ${digits(rows[0].jobs)}. ` : "";
  const cut = lanes.some(([, own]) => own.at(-1).attempt === 399) ? "A job's first 400 are shown. " : "";
  return figure(
    ".wide",
    "The attempts of jobs that were interrupted",
    `${which}${cut}The colour says how each ended. Blank before one is time in the queue. ${ZOOM_HINT}`,
    zoomable(chart(125 + 22 * lanes.length, option, "canvas")),
  );
}
