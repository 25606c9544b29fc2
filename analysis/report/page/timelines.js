// Blocks of time, which zoom: the jobs on the GPUs, and what the GPUs of one job do.

const ZOOM_HINT = "Drag the slider, or hold Ctrl and scroll, to zoom.";
const ACTIVITY_COLOURS = new Map([
  ["forward", COLOURS[0]],
  ["prefill", COLOURS[0]],
  ["backward", COLOURS[2]],
  ["decode", COLOURS[2]],
  ["tensor collectives", COLOURS[1]],
  ["waiting for the slowest GPU", "#c3cbd5"],
]);

// A block is {top, height, start_s, end_s}, with `top` along the y axis. A group is [name, colour, blocks].
function blockChart({ height, x, y, groups, describe, more }) {
  function renderItem(params, api) {
    const [left, top] = api.coord([api.value(0), api.value(2)]);
    const [right, bottom] = api.coord([api.value(1), api.value(3)]);
    const shape = echarts.graphic.clipRectByRect(
      { x: left, y: top, width: right - left, height: bottom - top },
      params.coordSys,
    );
    return shape && { type: "rect", shape, style: { fill: api.visual("color") }, emphasisDisabled: true };
  }
  const zoom = { filterMode: "weakFilter", xAxisIndex: 0 };
  return chart(
    height,
    {
      grid: plotArea(36, 34),
      legend: legend(),
      xAxis: x,
      yAxis: { ...y, inverse: true },
      tooltip: tooltip(({ data: { block } }) => [
        ...describe(block),
        `${shown(block.end_s - block.start_s, TIME)}, from ${shown(block.start_s, TIME)}`,
      ]),
      dataZoom: [
        {
          ...zoom,
          type: "slider",
          height: 18,
          bottom: 8,
          showDataShadow: false,
          showDetail: false,
          brushSelect: false,
        },
        { ...zoom, type: "inside", zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false },
      ],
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
    },
    "canvas",
  );
}

const gpuRange = (first, last) => (last > first ? `GPUs ${first}–${last}` : `GPU ${first}`);

function placementFigure({ summary, tables: { placements, spans } }) {
  if (
    !placements?.length ||
    (placements.length === 1 && placements[0].gpus === summary.cluster.gpus && spans.length > 0)
  )
    return null;
  const blocks = placements.map((row) => ({ ...row, top: row.gpu, height: row.gpus }));
  const isRaster = "share" in blocks[0];
  const gpus = Math.max(summary.cluster.gpus, largest(blocks.map((block) => block.gpu + block.gpus)));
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
  const groups = grouped(blocks, (block) => block.job ?? "").sort((a, b) => a[1][0].gpu - b[1][0].gpu);
  return figure(
    ".wide",
    isRaster ? "How much of the GPUs was held" : "Which job held each GPU",
    `${isRaster ? "There are too many jobs to draw each one. " : ""}White is idle. ${ZOOM_HINT}`,
    blockChart({
      height: blocks.length > 3 ? 400 : 220,
      x: timeAxis(summary.makespan_s),
      y,
      more: isRaster && shading,
      groups: groups.map(([name, own], i) => [name, colour(i), own]),
      describe: (block) => [
        block.job ?? `${shown(block.share, SHARE)} held`,
        gpuRange(block.gpu, block.gpu + block.gpus - 1),
      ],
    }),
  );
}

function spanChart(spans) {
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
    own.map((span) => ({ ...span, end_s: span.end_s ?? end, top: lane + 0.1, height: 0.8 })),
  );
  const spare = [3, 4, 5, 6, 7, 8, 9];
  const length = (own) => own.reduce((sum, block) => sum + block.end_s - block.start_s, 0);
  const groups = grouped(blocks, (block) => block.activity).sort((a, b) => length(b[1]) - length(a[1]));
  let others = 0;
  const y = {
    type: "value",
    min: 0,
    max: lanes.length,
    splitLine: { show: false },
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: {
      color: SOFT,
      customValues: lanes.map((_, lane) => lane + 0.5),
      formatter: (value) => labels[Math.floor(value)],
    },
  };
  return blockChart({
    height: 125 + lanes.length * (lanes.length > 8 ? 18 : 30),
    x: timeAxis(end),
    y,
    groups: groups.map(([name, own]) => [
      name,
      ACTIVITY_COLOURS.get(name) ?? COLOURS[spare[others++ % spare.length]],
      own,
    ]),
    describe: (block) => [block.activity, `${gpusOf(block)}, ${block.stream} stream`],
  });
}

function spanFigure({ tables: { spans, span_jobs: jobs } }) {
  if (!jobs?.length) return null;
  function draw(job, everyStream) {
    const own = spans.filter((span) => span.job === job.job);
    const computing = own.filter((span) => span.stream === "compute");
    const classes = unique(own.map((span) => span.class)).length;
    return [
      spanChart(everyStream || computing.length === 0 ? own : computing),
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
    `Each row is a set of GPUs in lockstep. White is waiting. ${ZOOM_HINT}`,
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
  );
}
