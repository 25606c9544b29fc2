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

// In a run of days, it is marked with the days and the times of day between `from` and `to`.
function clockAxis(makespan, from, to) {
  const axis = timeAxis(makespan);
  if (makespan <= DAY) return axis;
  const steps = [60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, ...[1, 2, 5, 10, 20, 50, 100].map((n) => n * DAY)];
  const step = steps.find((length) => to - from <= 7 * length) ?? 365 * DAY * Math.ceil(makespan / DAY / 2000);
  const first = Math.ceil(from / step);
  const count = Math.floor(to / step) - first + 1;
  const customValues = Array.from({ length: count }, (_, i) => ((first + i) * step) / axis.size);
  const formatter = (value) => momentInWords(value * axis.size, makespan).replace(/, 00:00$|^day \d+, (?!00:00)/, "");
  return { ...axis, name: "", axisLabel: { ...axis.axisLabel, showMaxLabel: null, customValues, formatter } };
}

// For when the page does not know which GPUs each job held.
function rowPerJob(jobs, names, groupOf, makespan) {
  const rows = Math.max(jobs.length, 1);
  const height = Math.max(1, rows / 300); // a bar thinner than a pixel would fade
  const bar = (job, top, from, to) => ({ id: job.id, job: job.name, of: job, top, height, start_s: from, end_s: to });
  const runs = new Map(grouped(jobs.map((job, i) => bar(job, i, job.start, job.end)), groupOf));
  const waits = jobs.map((job, i) => bar(job, i, job.submit, job.start));
  const y = valueAxis("Job", [COUNT[0]], rows, { min: 0, max: rows, minInterval: 1, splitLine: { show: false } });
  return blockOption({
    x: timeAxis(makespan),
    y: withLabels(y, { showMaxLabel: false }),
    groups: [["(waiting)", UNRANKED, waits], ...names.map((name, i) => [name, colour(i), runs.get(name) ?? []])],
    describe: (block) => [block.job, ...jobInBrief(block.of)],
  });
}

// Gives a function from a stretch of the run to the {title, caption, option} of its jobs.
function jobsBetween({ summary, tables: { placements } }, log) {
  const jobNames = unique(log.jobs.map((job) => job.name)).sort();
  // The jobs of a replay all have one name.
  const byUser = jobNames.length === 1 && log.jobs.every((job) => job.user);
  const groupOf = (block) => (byUser && log.byId.get(block.id)?.user) || block.job;
  const names = byUser ? unique(log.jobs.map((job) => job.user)).sort() : jobNames;
  const describe = (block) => (log.byId.has(block.id) ? jobInBrief(log.byId.get(block.id)) : []);
  return (from, to) => {
    // The page opens on the whole run, and should do so quickly.
    const most = MOST_DRAWN_BLOCKS / (from <= 0 && to >= summary.makespan_s ? 4 : 1);
    const blocks = log.blocks?.filter((block) => block.end_s > from && block.start_s < to);
    if (blocks && blocks.length <= most) {
      const own = new Map(grouped(blocks, groupOf));
      const all = unique([...names, ...own.keys()]);
      return placementView(summary, all.map((name) => [name, own.get(name) ?? []]), describe);
    }
    const jobs = log.jobs.filter((job) => job.end >= from && job.submit < to);
    const stride = Math.max(1, Math.ceil((2 * jobs.length) / most));
    if (isRaster(placements) && (blocks || stride > 1)) {
      const view = placementView(summary, [["", placements]]);
      return { ...view, caption: `${view.caption} Zoom in to see them.` };
    }
    return {
      title: "When each job waited and ran",
      caption: `In the order of submission.${stride > 1 ? ` One in ${stride} is drawn: zoom in to see all.` : ""}`,
      option: rowPerJob(jobs.filter((_, i) => i % stride === 0), names, groupOf, summary.makespan_s),
    };
  };
}

// One of each few that would be drawn on the same spot, since a dot for each makes the page slow and its PDF large.
function distinctDots(jobs, longest) {
  const length = jobs.at(-1)?.submit - jobs[0]?.submit;
  const spot = (job) => 1000 * Math.round((400 * job.submit) / length) + Math.round((150 * job.wait) / (longest || 1));
  return jobs.length > 5000 ? [...new Map(jobs.map((job) => [spot(job), job])).values()] : jobs;
}

function waitOption(jobs, makespan) {
  const x = timeAxis(makespan);
  const longest = largest(jobs.map((job) => job.wait));
  const y = valueAxis("Wait", TIME, longest);
  const groups = ENDINGS.map(([name, color, has]) => ({ name, color, own: distinctDots(jobs.filter(has), longest) }));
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
    dimensions: ["submit", "wait"],
    data: Float64Array.from(own.flatMap((job) => [job.submit / x.size, job.wait / y.size])),
  }));
  return { legend: legend(), yAxis: y, tooltip: tooltip(describe), series };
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
    `${shown(job.wait, TIME)}${job.started ? "" : ", never started"}`,
    momentInWords(job.submit, makespan),
    digits(job.gpus),
    job.started ? shown(job.end - job.start, TIME) : "-",
    element(job.status === "completed" ? "span" : "span.bad", job.status),
    job.user || "-",
  ]);
  const heading = ["Job", "Waited", "Submitted", "GPUs", "Ran", "Status", "User"];
  return table("lrrrrl", heading, rows) || note("No job waited.");
}

function sharedClusterFigures(run) {
  const { makespan_s: makespan } = run.summary;
  const log = jobLog(run.tables);
  const jobsIn = jobsBetween(run, log);
  const [held, queue, waits] = [log.count > 3 ? 400 : 220, 280, 280].map((height) => chart(height, null, "canvas"));
  const heldFigure = figure(".wide", "", " ", held);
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
    const { title, caption, option } = jobsIn(from, to);
    heldFigure.querySelector("h3").textContent = title;
    heldFigure.querySelector(".note").textContent = caption;
    const alongTime = { grid: plotArea(36, 34), xAxis: clockAxis(makespan, from, to), dataZoom: zoomOptions("none") };
    const bins = log.isSample ? run.tables["series/queue"] : queueBetween(log.stays, from, to, 300);
    changeChart(held, { ...option, xAxis: alongTime.xAxis });
    changeChart(queue, { ...seriesOption(queueLines(bins), "Count", COUNT, false, makespan), ...alongTime });
    changeChart(waits, { ...waitOption(jobs, makespan), ...alongTime });
  }
  const zoom = zoomTogether([held, queue, waits], show);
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
