// A sweep: its results against what it varied.

const MOST_LINES = 10;
const MOST_CHARTED_JOBS = 12;

// From its spelling in a column's name.
const jobNamed = (job) => String(job).replace(/^"|"$/g, "").replaceAll("%2F", "/").replaceAll("%25", "%");

// Each result as {name, title, scale, least, most, ...}. The headlines that vary come first.
function sweepResults({ tables: { columns, points } }) {
  function describe(column) {
    const { job, place } = column;
    const values = [column.least, column.most, ...points.map((point) => point[column.name])].filter(isNumber);
    const varies = values.some((value) => Math.abs(value - values[0]) > 1e-9 * Math.abs(value));
    const title = `${job ? `${jobNamed(job)}: ` : ""}${place ? column.title : keyInWords(column.title)}`;
    // The first headline of each job, then the second, and so on; then the cluster's, and last the jobs' costs.
    const rank = (place ? place + (job ? 0 : 50) : 500) + (varies ? 0 : 1000);
    return { ...column, varies, title, scale: scaleOf(column.scale), rank };
  }
  const results = columns.filter(({ role, name }) => role === "result" && !name.startsWith("accuracy."));
  return results.map(describe).sort((a, b) => a.rank - b.rank);
}

// With several jobs, the result that says most about each.
function firstOfEachJob(results) {
  const jobs = grouped(results, ({ job }) => job).filter(([job]) => job);
  const first = ([, own]) =>
    own.find(({ place, name }) => place && !name.endsWith(".cost")) ??
    own.find(({ name }) => name.endsWith(".end_s")) ??
    own[0];
  return jobs.length > 1 ? jobs.map(first) : [];
}

// Each swept path as {name, title, inWords, values, ...}. The paths that cases set are left to `case`.
function sweepSettings({ tables: { columns, points } }) {
  const swept = columns.filter(({ role }) => role === "grid" || role === "latin_hypercube");
  const lastKey = (name) => name.split(".").at(-1);
  return swept
    .map(({ name, scale: base, role }) => {
      const values = unique(points.map((point) => point[name]));
      const numeric = values.every(isNumber);
      const scale = scaleOf(base);
      const alone = swept.filter((other) => lastKey(other.name) === lastKey(name)).length === 1;
      return {
        name,
        numeric,
        scale,
        isGrid: role === "grid",
        title: alone ? keyInWords(lastKey(name)) : name,
        values: numeric ? values.sort((a, b) => a - b) : values,
        inWords: (value) => (numeric ? shown(value, scale) : String(value)),
      };
    })
    .filter(({ values }) => values.length > 1);
}

const halfWidth = (point, result) => point[`${result.name} half_width`];
const estimateInWords = (point, result) =>
  shown(point[result.name], result.scale) +
  (halfWidth(point, result) > 0 ? ` ± ${shown(halfWidth(point, result), result.scale)}` : "");

// The ends of the 80% prediction interval, if the result has one.
function predictionOf(point, result) {
  const ends = ["low", "high"].map((end) => point[`${result.name} ${end}`]);
  return ends.every(isNumber) && ends;
}

// Intervals, as a series of upright lines. A row is [x, low, high].
function intervalSeries(name, color, data, look = { lineWidth: 1.5 }) {
  function renderItem(_, api) {
    const [[x1, y1], [x2, y2]] = [1, 2].map((end) => api.coord([api.value(0), api.value(end)]));
    return { type: "line", shape: { x1, y1, x2, y2 }, style: { stroke: color, ...look } };
  }
  return { name, color, type: "custom", renderItem, data, encode: { x: 0, y: [1, 2] }, silent: true, clip: true };
}

// A line for each combination of the other settings, if they are few. Otherwise the points stand alone.
function resultChart(points, result, setting, settings, height) {
  const others = settings.filter((other) => other !== setting && (other.isGrid || setting.isGrid));
  const named = (point) =>
    others.map((other) => `${other.name === "case" ? "" : `${other.title} `}${other.inWords(point[other.name])}`);
  let lines = grouped(points, (point) => JSON.stringify(others.map((other) => point[other.name])));
  const few = lines.length <= MOST_LINES;
  if (!few) lines = [["", points]];

  const means = points.map((point) => point[result.name]).filter(isNumber);
  const logarithmic = result.scale !== SHARE && spansDecades(means);
  const y = valueAxis(
    "",
    result.scale,
    logarithmic ? Math.min(...means) : largest(means),
    logarithmic ? { type: "log" } : { scale: Math.min(...means) > 0.7 * largest(means) },
  );
  const x = setting.numeric
    ? valueAxis(setting.title, setting.scale, setting.values.at(-1), {
        scale: true,
        ...(spansDecades(setting.values) && { type: "log" }),
      })
    : categoryAxis(setting.values);
  const place = (point) =>
    setting.numeric ? point[setting.name] / x.size : setting.values.indexOf(point[setting.name]);
  const joined = few && setting.numeric && setting.isGrid;
  // A latency near saturation has an interval that would flatten all the rest.
  const withinView = (value) => Math.min(Math.max(value, Math.min(...means) / 2), 2 * largest(means)) / y.size;
  const series = lines.flatMap(([, own], i) => {
    const name = few ? named(own[0]).join(", ") : "";
    const sorted = [...own].sort((a, b) => place(a) - place(b));
    const bound = (point, side) =>
      Math.max(
        point[result.name] + side * halfWidth(point, result),
        y.type === "log" ? Math.min(...means) / 2 : Math.min(0, ...means),
      ) / y.size;
    return [
      {
        name,
        color: colour(i),
        type: joined ? "line" : "scatter",
        symbol: "circle",
        symbolSize: points.length > 200 ? 4 : 8,
        showAllSymbol: true,
        data: sorted.map((point) => ({
          point,
          value: [place(point), isNumber(point[result.name]) ? point[result.name] / y.size : null],
        })),
      },
      intervalSeries(
        name,
        colour(i),
        sorted
          .filter((point) => few && halfWidth(point, result) > 0)
          .map((point) => [place(point), bound(point, -1), bound(point, 1)]),
      ),
      intervalSeries(
        name,
        colour(i),
        sorted
          .filter((point) => few && predictionOf(point, result))
          .map((point) => [place(point), ...predictionOf(point, result).map(withinView)]),
        { lineWidth: 8, opacity: 0.2 },
      ),
    ];
  });
  const key = markedLegend(unique(series.map(({ name }) => name)), points);
  return chart(
    height,
    {
      grid: plotArea(key.show ? 36 : 14),
      legend: key,
      xAxis: withLabels(x, { margin: 12 }),
      yAxis: y,
      series: [...series, ...markSeries(points, result, place, y)],
      tooltip: tooltip(({ data: { point } }) => pointInWords(point, result)),
    },
    points.length > 200 ? "canvas" : "svg",
  );
}

function heatMap(points, result, [across, down]) {
  const axis = (setting, more) =>
    categoryAxis(setting.values.map(setting.inWords), {
      name: setting.title,
      nameLocation: "middle",
      nameGap: 28,
      ...more,
    });
  const known = points.filter((point) => isNumber(point[result.name]) && !point.trouble);
  const marked = points.filter((point) => point.trouble);
  const isDark = (point) => point[result.name] - result.least > 0.45 * (result.most - result.least);
  const hasLabels = across.values.length <= 12 && down.values.length <= 24;
  const cells = (own, inWords, color) => ({
    type: "heatmap",
    progressive: 0,
    itemStyle: { borderColor: "var(--paper)", borderWidth: 1 },
    label: { show: hasLabels, formatter: ({ data: { point } }) => inWords(point[result.name]) },
    data: own.map((point) => ({
      point,
      label: { color: color(point) },
      value: [...[across, down].map(({ values, name }) => values.indexOf(point[name])), point[result.name] ?? 0],
    })),
  });
  const map = chart(90 + Math.min(500, 34 * down.values.length), {
    grid: plotArea(14),
    xAxis: axis(across),
    yAxis: axis(down, { inverse: true }),
    tooltip: tooltip(({ data: { point } }) => pointInWords(point, result)),
    visualMap: [
      { show: false, seriesIndex: 0, min: result.least ?? 0, max: result.most ?? 0, inRange: { color: SHADES } },
      { show: false, seriesIndex: 1, inRange: { color: ["var(--bad-wash)", "var(--bad-wash)"] } },
    ],
    series: [
      cells(
        known,
        (value) => shown(value, result.scale),
        (point) => (isDark(point) ? "var(--paper)" : "var(--ink)"),
      ),
      cells(
        marked,
        (value) => (isNumber(value) ? `× ${shown(value, result.scale)}` : "×"),
        () => "var(--bad)",
      ),
    ],
  });
  return [
    atLeastWide(hasLabels ? 160 + 68 * across.values.length : 0, map),
    note(marked.length > 0 && `A red cell is no answer: ${marksInWords(marked)}.`),
  ];
}

// Whether a result is just a multiple of another of its job or of the inverse, as tokens a second are of the step time.
function restates(result, other, points) {
  const pairs = points.map((point) => [point[result.name], point[other.name]]).filter((pair) => pair.every(isNumber));
  const constant = (values) => values.length > 2 && values.every((value) => Math.abs(value / values[0] - 1) < 1e-5);
  return (
    (result.job === other.job || result.name === "makespan_s") &&
    result.points <= other.points &&
    (constant(pairs.map(([a, b]) => a / b)) || constant(pairs.map(([a, b]) => a * b)))
  );
}

function sweepPage(sweep) {
  const { points, grades } = sweep.tables;
  const [{ troubled, results_left_out: resultsLeftOut }] = sweep.tables.counts;
  const results = sweepResults(sweep);
  const settings = sweepSettings(sweep).sort((a, b) => b.numeric - a.numeric || b.values.length - a.values.length);
  const varying = results.filter((result) => result.varies);
  const leading = varying.filter((result) => result.place);
  const best = (leading.length > 0 ? leading : varying.length > 0 ? varying : results)
    .filter((result, i, all) => !all.slice(0, i).some((earlier) => restates(result, earlier, points)))
    .slice(0, 6);
  const ofJobs = firstOfEachJob(results);
  const inOrder = (chosen) => results.filter((result) => chosen.includes(result));
  const main = inOrder([...best, ...ofJobs]);
  const charted = inOrder([...best.slice(0, 4), ...ofJobs.slice(0, MOST_CHARTED_JOBS)]);
  const cost = varying.find((result) => result.name === "cost.total" && result.most > 1.1 * result.least);
  const runs = sweep.point_count * sweep.replications;
  const isSample = points.length < sweep.point_count;
  const isPlane = settings.length === 2 && settings.every((setting) => setting.isGrid) && !isSample;
  const extreme = (value, label, result, side) =>
    result.points === 0
      ? element("span.bad", "No point that has it is free of trouble")
      : [
          element(result.most > result.least && result.better === side ? "b.good" : "b", shown(value, result.scale)),
          element("small", label),
        ];
  const remark = (point) => [
    element("span.note.bad", point.reason),
    point.runs > 0 && point.runs < sweep.replications && ` (${point.runs} of ${sweep.replications} runs have a result)`,
    point.warnings && element("div.note.point", point.warnings),
  ];

  return {
    lead: `A sweep of ${counted(sweep.point_count, "point")}${sweep.replications > 1 ? `, each run ${sweep.replications} times` : ""}`,
    sections: [
      section(
        "The answer",
        table(
          "l",
          ["Result", "Lowest", "Highest"],
          main.map((result) => [
            [
              result.title,
              element(
                "small",
                result.points < sweep.point_count &&
                  `among ${digits(result.points)} of ${counted(sweep.point_count, "point")}`,
              ),
            ],
            extreme(result.least, result.least_at, result, -1),
            extreme(result.most, result.most_at, result, 1),
          ]),
        ),
        settings.length > 0 &&
          figures(
            charted.map((result) => figure("", result.title, "", resultChart(points, result, settings[0], settings, 260))),
            cost &&
              main[0] !== cost &&
              figure(
                ".wide",
                "Cost against speed",
                troubled > 0 && `A red cross is no answer: ${marksInWords(points)}. Points without a result are not drawn.`,
                labelledScatter(
                  points.map((point) => [point.label, point[cost.name], point[main[0].name], point.trouble]),
                  [cost.title, cost.scale],
                  [main[0].title, main[0].scale],
                ),
              ),
          ),
        note(
          troubled > 0 &&
            `${digits(troubled)} of ${counted(sweep.point_count, "point")} ${troubled === 1 ? "is" : "are"} in trouble, ` +
              "and so neither the lowest nor the highest. Each has a red cross, on the axis if it has no result.",
        ),
        note(
          ofJobs.length > MOST_CHARTED_JOBS &&
            `The charts here and the table of points have ${MOST_CHARTED_JOBS} of the ${ofJobs.length} jobs. “Any result” has all.`,
        ),
        note(
          sweep.replications > 1 &&
            "Each point is the mean of its runs. An upright line is its 95% confidence interval, which covers chance but not the model's error.",
        ),
        note(
          isSample &&
            `The lowest and highest are of all points. The charts and the table below show a sample of ${digits(points.length)}.`,
        ),
        warningList(
          [
            sweep.good_runs < runs && `${digits(runs - sweep.good_runs)} of ${counted(runs, "run")} gave no result.`,
            ...[...sweep.reasons, ...sweep.warnings].map(capitalized),
          ].filter(Boolean),
        ),
        trustCallout(
          results.some((result) => points.some((point) => predictionOf(point, result))) &&
            "The ranges in the table of points, and the pale bars as far as they fit, are",
          grouped(grades, ({ job }) => job).map(([job, rows]) => [
            `${jobNamed(job)}: `,
            rows.map((row, i) => [i > 0 && ", ", gradeInWords(row.grade), ` in ${counted(row.runs, "run")}`]),
          ]),
        ),
      ),
      section(
        "Any result",
        settings.length > 0 &&
          results.length > 0 &&
          withMenus(
            [
              ["Result", results.map((result) => [result.title, result])],
              ["Against", settings.map((setting) => [setting.title, setting])],
            ],
            (result, setting) => [
              resultChart(points, result, setting, settings, 360),
              isPlane && heatMap(points, result, settings),
            ],
            false,
          ),
        note(resultsLeftOut > 0 && `There is no room for ${digits(resultsLeftOut)} more results. 'clustersim export' gives them.`),
      ),
      section(
        "The points",
        table(
          `rl${"r".repeat(charted.length)}l`,
          ["", "Point", ...charted.map((result) => result.title), ""],
          points.map((point) => [
            String(point.point),
            element("div.point", point.label, point.trouble && element("div.note.bad", `× ${point.trouble}`)),
            ...charted.map((result) => [
              estimateInWords(point, result),
              predictionOf(point, result) &&
                element(
                  "small.range",
                  predictionOf(point, result)
                    .map((end) => shown(end, result.scale))
                    .join(" to "),
                ),
            ]),
            remark(point),
          ]),
        ),
      ),
      section("Assumptions", folded(`The scenario and its sweep (seed ${sweep.seed})`, sweep.scenario)),
    ],
  };
}
