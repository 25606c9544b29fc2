// A shared cluster's jobs, queue and waits, for whatever stretch of the run the reader zooms to.

const MOST_DRAWN_BLOCKS = 30000;
const LONGEST_WAITS = 10;
const [HOUR, DAY] = [3600, 86400];
const ENDINGS = [
  ["Completed", COLOURS[0], (job) => job.status === "completed"],
  ["Timed out", COLOURS[1], (job) => job.status === "timed-out"],
  ["Failed", COLOURS[3], (job) => job.status === "failed"],
  ["Unfinished", COLOURS[9], (job) => job.status === "running" || job.status === "waiting"],
];

// In a run of days, "day 3, 14:05". The run begins at 00:00 of day 1.
function momentInWords(time, makespan) {
  if (makespan <= DAY) return shown(time, TIME);
  const minutes = Math.floor(time / 60 + 1e-6);
  const clock = [Math.floor(minutes / 60) % 24, minutes % 60].map((part) => String(part).padStart(2, "0"));
  return `day ${1 + Math.floor(minutes / 1440)}, ${clock.join(":")}`;
}

// Each is [text, from, to].
function periodsOf(makespan) {
  const [word, length] = makespan > DAY ? ["Day", DAY] : ["Hour", HOUR];
  const count = makespan > length ? Math.min(Math.ceil(makespan / length), 5000) : 0;
  const period = (_, i) => [`${word} ${i + 1}`, i * length, Math.min((i + 1) * length, makespan)];
  return [["The whole run", 0, makespan], ...Array.from({ length: count }, period)];
}

const jobInBrief = (job) => [
  `Job ${job.id}${job.user && ` of ${job.user}`}, on ${counted(job.gpus, "GPU")}: ${job.status}`,
  `Waited ${shown(job.wait, TIME)}`,
];

// Gives {title, caption, option} for a stretch of the run.
function heldBetween({ summary, tables: { placements } }, log) {
  // The jobs of a replay all have one name.
  const byUser = unique(log.jobs.map((job) => job.name)).length === 1 && log.jobs.every((job) => job.user);
  const groupOf = (block) => (byUser && log.byId.get(block.id)?.user) || block.job;
  const names = unique((log.blocks ?? []).map(groupOf)).sort();
  const describe = (block) => (log.byId.has(block.id) ? jobInBrief(log.byId.get(block.id)) : []);
  return (from, to) => {
    const blocks = log.blocks?.filter((block) => block.end_s > from && block.start_s < to);
    const isWhole = from <= 0 && to >= summary.makespan_s;
    if (!blocks || (isRaster(placements) && blocks.length > MOST_DRAWN_BLOCKS / (isWhole ? 4 : 1))) {
      const view = placementView(summary, [["", placements]]);
      return { ...view, caption: `${view.caption}${blocks ? " Zoom in to see them." : ""}` };
    }
    const own = new Map(grouped(blocks, groupOf));
    return placementView(summary, names.map((name) => [name, own.get(name) ?? []]), describe);
  };
}

function zoomingOption(option, makespan) {
  const grid = { ...option.grid, bottom: 34 };
  return { ...option, grid, xAxis: timeAxis(makespan), dataZoom: zoomOptions("none") };
}

const queueOption = (rows, makespan) =>
  zoomingOption(seriesOption(queueLines(rows), "Count", COUNT, false, makespan), makespan);

function waitOption(jobs, makespan) {
  const x = timeAxis(makespan);
  const y = valueAxis("Wait", TIME, largest(jobs.map((job) => job.wait)));
  const groups = ENDINGS.map(([name, color, has]) => ({ name, color, own: jobs.filter(has) }));
  function describe({ seriesIndex, dataIndex }) {
    const job = groups[seriesIndex].own[dataIndex];
    return [job.name, ...jobInBrief(job), `Submitted at ${momentInWords(job.submit, makespan)}`];
  }
  const series = groups.map(({ name, color, own }) => ({
    name,
    color,
    type: "scatter",
    symbolSize: jobs.length > 5000 ? 2.5 : 5,
    large: true,
    progressive: 0,
    data: own.map((job) => [job.submit / x.size, job.wait / y.size]),
  }));
  const option = { grid: plotArea(36), legend: legend(), yAxis: y, tooltip: tooltip(describe), series };
  return zoomingOption(option, makespan);
}

function jobCounts(jobs) {
  const waits = jobs.map((job) => job.wait);
  const count = (title, text) => tile({ title, text, help: "Of the jobs that were submitted in this time." });
  return element(
    "div.tiles",
    count("Jobs submitted", digits(jobs.length)),
    ENDINGS.map(([name, , has], i) => (i < 2 || jobs.some(has)) && count(name, digits(jobs.filter(has).length))),
    count("Mean wait", shown(waits.reduce((sum, wait) => sum + wait, 0) / waits.length, TIME)),
    jobs.length > 0 && count("Longest wait", shown(largest(waits), TIME)),
  );
}

function longestWaits(jobs, makespan) {
  const longest = jobs.filter((job) => job.wait > 0).sort((a, b) => b.wait - a.wait);
  const rows = longest.slice(0, LONGEST_WAITS).map((job) => [
    [job.name, element("small", `job ${job.id}`)],
    job.user || "-",
    element(job.status === "completed" ? "span" : "span.bad", job.status),
    digits(job.gpus),
    momentInWords(job.submit, makespan),
    `${shown(job.wait, TIME)}${job.started ? "" : ", never started"}`,
    job.started ? shown(job.end - job.start, TIME) : "-",
  ]);
  return table("lllr", ["Job", "User", "Status", "GPUs", "Submitted", "Waited", "Ran"], rows) || note("No job waited.");
}

function sharedClusterFigures(run) {
  const { makespan_s: makespan } = run.summary;
  const log = jobLog(run.tables);
  const heldIn = run.tables.placements.length > 0 && heldBetween(run, log);
  const [held, queue, waits] = [log.count > 3 ? 400 : 220, 280, 280].map((height) => chart(height, null, "canvas"));
  const heldFigure = heldIn && figure(".wide", "", " ", held);
  const [heading, counts, longest] = [element("h3"), element("div"), element("div")];
  const periods = periodsOf(makespan);
  const menu = element("select", periods.map(([text]) => element("option", text)));

  function show(start, end) {
    // A share does not give back the very time that it was made from.
    const chosen = periods.findIndex(([, ...ends]) =>
      ends.every((time, i) => Math.abs(time / makespan - [start, end][i]) < 1e-9),
    );
    const [name, from, to] = periods[chosen] ?? ["", start * makespan, end * makespan];
    const jobs = log.jobs.filter((job) => job.submit >= from && (job.submit < to || to >= makespan));
    menu.selectedIndex = chosen;
    heading.textContent = name || `From ${momentInWords(from, makespan)} to ${momentInWords(to, makespan)}`;
    if (!log.isSample) counts.replaceChildren(jobCounts(jobs));
    longest.replaceChildren(longestWaits(jobs, makespan));
    if (heldIn) {
      const { title, caption, option } = heldIn(from, to);
      heldFigure.querySelector("h3").textContent = title;
      heldFigure.querySelector(".note").textContent = caption;
      changeChart(held, option);
    }
    const bins = log.isSample ? run.tables["series/queue"] : queueBetween(log.stays, from, to, 300);
    changeChart(queue, queueOption(bins, makespan));
    changeChart(waits, waitOption(jobs, makespan));
  }
  const zoom = zoomTogether([heldIn && held, queue, waits].filter(Boolean), show);
  menu.addEventListener("change", () => zoom.show(...periods[menu.selectedIndex].slice(1).map((t) => t / makespan)));
  show(0, 1);

  return [
    element("div.controls.on-screen", periods.length > 1 && element("label", "Show", menu), zoom.buttons),
    heading,
    note(
      log.isSample
        ? `There is room for ${digits(log.jobs.length)} of the ${counted(log.count, "job")}: an even sample, and ` +
            `the longest waits of each 200th of the run. The queue counts all. ${ZOOM_HINT}`
        : `Counts and waits are of the jobs submitted in this time, with those of any warm-up. ${ZOOM_HINT}`,
    ),
    counts,
    figures(
      heldFigure,
      figure("", "The job queue", "The mean in each stretch of time.", queue),
      figure("", "The wait of each job", "By when it was submitted, and how it ended.", waits),
      figure(".wide", "The longest waits", "From submission to the first start.", longest),
    ),
  ];
}
