// Blocks of time, which zoom: the jobs on the GPUs, and what the GPUs of one job do.

const NOT_RECORDED = "not recorded";
const ACTIVITY_COLOURS = new Map([
  ["forward", COLOURS[0]],
  ["prefill", COLOURS[0]],
  ["backward", COLOURS[2]],
  ["decode", COLOURS[2]],
  ["tensor collectives", COLOURS[1]],
  ["waiting for the slowest GPU", "#8a94a0"],
  [NOT_RECORDED, "var(--idle)"],
]);

// A block is {top, height, start_s, end_s}, with `top` along the y axis. A group is [name, colour, blocks].
function blockOption({ x, y, groups, describe, more, apart }) {
  function renderItem(params, api) {
    const [left, top] = api.coord([api.value(0), api.value(2)]);
    const [right, bottom] = api.coord([api.value(1), api.value(3)]);
    const shape = echarts.graphic.clipRectByRect(
      { x: left, y: Math.min(top, bottom), width: right - left, height: Math.abs(bottom - top) },
      params.coordSys,
    );
    // A gap tells neighbours of one colour apart.
    if (shape && apart) for (const side of ["width", "height"]) shape[side] -= Math.min(1, shape[side] / 5);
    return shape && { type: "rect", shape, style: { fill: api.visual("color") }, emphasisDisabled: true };
  }
  return {
    grid: plotArea(36, 34),
    legend: legend(),
    xAxis: x,
    yAxis: { ...y, inverse: true },
    tooltip: tooltip(({ data: { block } }) => [
      ...describe(block),
      `${shown(block.end_s - block.start_s, TIME)}, from ${shown(block.start_s, TIME)}`,
    ]),
    dataZoom: zoomOptions("weakFilter"),
    series: groups.map(([name, color, blocks]) => ({
      name,
      color,
      type: "custom",
      renderItem,
      progressive: 0,
      encode: { x: [0, 1], y: [2, 3] },
      data: blocks.map((block) => ({
        block,
        value: [block.start_s / x.size, block.end_s / x.size, block.top, block.top + block.height, block.share],
      })),
    })),
    ...more,
  };
}

const gpuRange = (first, last) => (last > first ? `GPUs ${first}–${last}` : `GPU ${first}`);

const isRaster = (placements) => placements.length > 0 && "share" in placements[0];

// Gives {title, caption, option}. A group is [name, rows of `placements`]. `describe` may add lines on a row's job.
function placementView(summary, groups, describe = () => []) {
  const rows = groups.flatMap(([, own]) => own);
  const raster = isRaster(rows);
  const gpus = Math.max(summary.cluster.gpus, largest(rows.map((row) => row.gpu + row.gpus)));
  const y = valueAxis("GPU", [COUNT[0]], gpus, { min: 0, max: gpus, minInterval: 1, splitLine: { show: false } });
  y.axisLabel.showMaxLabel = false;
  const shading = {
    legend: { show: false },
    visualMap: {
      dimension: 4,
      min: 0,
      max: 1,
      inRange: { color: SHADES },
      text: ["all held", "idle"],
      orient: "horizontal",
      top: 0,
      left: 0,
      itemHeight: 120,
      itemWidth: 10,
      textStyle: { color: SOFT },
    },
  };
  const block = (row) => ({ ...row, top: row.gpu, height: row.gpus });
  return {
    title: raster ? "How much of the GPUs was held" : "Which job held each GPU",
    caption: raster ? "There are too many jobs to draw each one." : "Blank is idle.",
    option: blockOption({
      x: timeAxis(summary.makespan_s),
      y,
      more: raster && shading,
      apart: !raster,
      groups: groups.map(([name, own], i) => [name, colour(i), own.map(block)]),
      describe: (row) => [
        row.job ?? `${shown(row.share, SHARE)} held`,
        ...describe(row),
        gpuRange(row.gpu, row.gpu + row.gpus - 1),
      ],
    }),
  };
}

function placementFigure({ summary, tables: { placements, spans } }) {
  if (
    !placements?.length ||
    (placements.length === 1 && placements[0].gpus === summary.cluster.gpus && spans.length > 0)
  )
    return null;
  const groups = grouped(placements, (row) => row.job ?? "").sort((a, b) => a[1][0].gpu - b[1][0].gpu);
  const { title, caption, option } = placementView(summary, groups);
  const timeline = chart(placements.length > 3 ? 400 : 220, option, "canvas");
  return figure(".wide", title, `${caption} ${ZOOM_HINT}`, zoomable(timeline));
}

// The stretches before and after a lane's spans in which nothing was recorded, so that it may have worked.
function unrecordedSpans(lane, job, end) {
  const first = lane.reduce((least, span) => Math.min(least, span.start_s), end);
  const last = largest(lane.map((span) => span.end_s ?? end));
  return [
    [0, Math.min(first, job.recorded_from)],
    [Math.max(last, job.recorded_to), end],
  ]
    .filter(([from, to]) => to - from > 1e-6 * end)
    .map(([from, to]) => ({ ...lane[0], activity: NOT_RECORDED, start_s: from, end_s: to }));
}

function laneAxis(labels) {
  return {
    type: "value",
    min: 0,
    max: labels.length,
    splitLine: { show: false },
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: {
      color: SOFT,
      customValues: labels.map((_, lane) => lane + 0.5),
      formatter: (value) => labels[Math.floor(value)],
    },
  };
}

function spanChart(spans, job) {
  const gpusOf = (span) =>
    span.gpus > 1 && span.gpus <= span.last_gpu - span.first_gpu
      ? `${digits(span.gpus)} GPUs from ${span.first_gpu}`
      : gpuRange(span.first_gpu, span.last_gpu);
  const manyStreams = spans.some((span) => span.stream !== spans[0].stream);
  const lanes = grouped(
    [...spans].sort((a, b) => a.class - b.class),
    (span) => `${span.class} ${span.stream}`,
  ).map(([, own]) => own);
  const labels = lanes.map(([span]) => gpusOf(span) + (manyStreams ? `: ${span.stream}` : ""));
  const end = largest(spans.map((span) => span.end_s ?? span.start_s));
  const blocks = lanes.flatMap((own, lane) =>
    [...own, ...unrecordedSpans(own, job, end)].map((span) => ({
      ...span,
      end_s: span.end_s ?? end,
      top: lane + 0.1,
      height: 0.8,
    })),
  );
  const length = (own) => own.reduce((sum, block) => sum + block.end_s - block.start_s, 0);
  const groups = grouped(blocks, (block) => block.activity).sort((a, b) => length(b[1]) - length(a[1]));
  let others = 0;
  const option = blockOption({
    x: timeAxis(end),
    y: laneAxis(labels),
    groups: groups.map(([name, own]) => [
      name,
      ACTIVITY_COLOURS.get(name) ?? colour(others < 6 ? 3 + others++ : 4 + others++),
      own,
    ]),
    describe: (block) => [block.activity, `${gpusOf(block)}, ${block.stream} stream`],
  });
  return zoomable(chart(125 + lanes.length * (lanes.length > 8 ? 18 : 30), option, "canvas"));
}

function spanFigure(run) {
  const { spans, span_jobs: jobs } = run.tables;
  if (!jobs?.length) return null;
  function draw(job, everyStream) {
    const own = spans.filter((span) => span.job === job.job);
    const computing = own.filter((span) => span.stream === "compute");
    const classes = unique(own.map((span) => span.class)).length;
    return [
      spanChart(everyStream || computing.length === 0 ? own : computing, job),
      note(
        [
          job.start_s > 0 && `Time counts from ${shown(job.start_s, TIME)} into the run.`,
          classes < job.classes && `It shows ${classes} of ${job.classes} sets of GPUs.`,
          job.compute_only && "Only the compute stream is kept.",
          job.cut !== null && `It is cut after ${shown(job.cut, TIME)}.`,
        ]
          .filter(Boolean)
          .join(" "),
      ),
    ];
  }
  return figure(
    ".wide",
    jobs.length > 1 ? "Inside a job" : `Inside ${jobs[0].job}`,
    `Each row is a set of GPUs in lockstep. Blank is waiting. ${ZOOM_HINT}`,
    withMenus(
      [
        ["Job", jobs.map((job) => [job.job, job])],
        [
          "Streams",
          [
            ["compute", false],
            ["all", true],
          ],
        ],
      ],
      draw,
    ),
    leftOutNote(run, "spans"),
  );
}
