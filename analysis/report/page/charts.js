// The kinds of chart, on Apache ECharts.

const COLOURS = [
  "#2f6fb3",
  "#e8893c",
  "#3a9c78",
  "#c9514f",
  "#8467b8",
  "#d1ab2e",
  "#4fb0c6",
  "#9a7356",
  "#d37fb0",
  "#8a94a0",
];
const SHADES = [0, 1, 2, 3].map((step) => `var(--shade-${step})`);
const UNRANKED = "var(--unranked)";
const SOFT = "var(--soft)";
// Beyond the list, hues go round by the golden angle, so that none repeats.
const colour = (index) => COLOURS[index] ?? `hsl(${Math.round(index * 137.5) % 360}, 48%, ${42 + 9 * (index % 3)}%)`;

// `lines` gives the lines of text for what is pointed at. As elements, since ECharts would take a string for markup.
function tooltip(lines, trigger = "item") {
  const formatter = (item) =>
    element(
      "div",
      lines(item)
        .filter(Boolean)
        .map((line, i) => element(i ? "div" : "b", line)),
    );
  const look = { backgroundColor: "var(--paper)", textStyle: { fontSize: 12, color: "var(--ink)" } };
  return { trigger, formatter, confine: true, extraCssText: "white-space: normal; max-width: 320px", ...look };
}

const plotArea = (top, bottom = 4, right = 20) => ({
  top,
  bottom,
  right,
  left: 4,
  outerBoundsMode: "same",
  outerBoundsContain: "all",
});
const legend = (more) => ({
  show: true,
  top: 4,
  left: 0,
  icon: "roundRect",
  itemWidth: 12,
  itemHeight: 8,
  itemGap: 8,
  textStyle: { color: SOFT },
  pageTextStyle: { color: SOFT },
  inactiveColor: UNRANKED,
  ...more,
});
const categoryAxis = (data, more) => ({
  type: "category",
  data,
  axisTick: { show: false },
  axisLine: { show: false },
  axisLabel: { color: SOFT },
  nameTextStyle: { color: SOFT },
  ...more,
});

// An axis in the unit that suits `most`. Values are divided by its `size`, so that the ticks are round.
function valueAxis(title, scale, most, more) {
  const units = scale.filter((unit) => unit.size > 0);
  const { size, name } = unitFor(units, most);
  return {
    size,
    type: "value",
    name: name && title ? `${title} (${name.trim()})` : title || name.trim(),
    nameLocation: "middle",
    nameGap: 26,
    nameTextStyle: { color: SOFT },
    axisLabel: { color: SOFT, hideOverlap: true },
    axisLine: { lineStyle: { color: "var(--axis)" } },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: "var(--grid)" } },
    ...more,
  };
}

function timeAxis(end, title = "Time") {
  const axis = valueAxis(title, TIME, end, { min: 0, splitLine: { show: false } });
  return { ...axis, max: end / axis.size, axisLabel: { ...axis.axisLabel, showMaxLabel: false } };
}

// A bar is [label, value, colour].
function barChart(bars, inWords) {
  return chart(14 + 28 * bars.length, {
    grid: plotArea(8, 0, 16 + 6.6 * largest(bars.map(([, value]) => inWords(value).length))),
    xAxis: { type: "value", show: false, max: "dataMax" },
    yAxis: categoryAxis(
      bars.map(([label]) => label),
      { inverse: true },
    ),
    tooltip: tooltip((item) => [item.name, inWords(item.value)]),
    series: {
      type: "bar",
      barWidth: 17,
      data: bars.map(([, value, color]) => ({ value, itemStyle: { color } })),
      label: { show: true, position: "right", color: "var(--ink)", formatter: (item) => inWords(item.value) },
    },
  });
}

// The parts of a whole, with their shares.
function partsChart(parts, scale) {
  const sum = parts.reduce((total, [, value]) => total + value, 0);
  const share = (value) => shown(value / sum, SHARE);
  return barChart(parts, (value) => (scale === SHARE ? share(value) : `${shown(value, scale)}  ·  ${share(value)}`));
}

// A row is [label, parts].
function stackedChart(rows, scale) {
  const longest = largest(rows.map(([, parts]) => parts.reduce((sum, [, value]) => sum + value, 0)));
  const axis = valueAxis("", scale, longest, scale === SHARE && { max: 100 });
  const names = unique(rows.flatMap(([, parts]) => parts.map(([name]) => name)));
  return chart(90 + 30 * rows.length, {
    grid: plotArea(36),
    legend: legend(),
    xAxis: axis,
    yAxis: categoryAxis(
      rows.map(([label]) => label),
      { inverse: true },
    ),
    tooltip: tooltip((item) => [item.name, `${item.seriesName}: ${shown(item.value * axis.size, scale)}`]),
    series: names.map((name) => ({
      name,
      type: "bar",
      stack: "all",
      barWidth: 18,
      data: rows.map(([, parts]) => (new Map(parts).get(name) ?? 0) / axis.size),
    })),
  });
}

// A line is [name, rows of a series, column, colour]. Each bin is a level step. Parts of a whole are `stacked`.
const seriesChart = (...given) => chart(250, seriesOption(...given));

function seriesOption(lines, title, scale, stacked = false, end = largest(lines.map(([, rows]) => rows.at(-1).end_s))) {
  const x = timeAxis(end);
  const y = valueAxis(
    title,
    scale,
    largest(lines.flatMap(([, rows, key]) => rows.map((row) => row[key]))),
    stacked && { max: 100 },
  );
  const steps = (rows, key) => [...rows.map((row) => [row.start_s, row[key]]), [rows.at(-1).end_s, rows.at(-1)[key]]];
  const look = stacked
    ? { stack: "all", lineStyle: { width: 0 }, areaStyle: { opacity: 1 } }
    : { lineStyle: { width: 1.5 }, areaStyle: { opacity: lines.length > 1 ? 0 : 0.12 } };
  const hasLegend = lines.length > 1 && !stacked;
  const describe = (items) => [
    shown(items[0].value[0] * x.size, TIME),
    ...items.map((item) => `${item.seriesName}: ${shown(item.value[1] * y.size, scale)}`),
  ];
  return {
    grid: plotArea(hasLegend ? 36 : 14),
    legend: legend({ show: hasLegend }),
    xAxis: x,
    yAxis: y,
    tooltip: tooltip(describe, "axis"),
    series: lines.map(([name, rows, key, color], i) => ({
      name,
      color: color ?? colour(i),
      type: "line",
      step: "end",
      showSymbol: false,
      ...look,
      data: steps(rows, key).map(([time, value]) => [time / x.size, value === null ? null : value / y.size]),
    })),
  };
}

const spansDecades = (values, fewest = 3) =>
  values.length >= fewest && values.every((value) => value > 0) && largest(values) >= 50 * Math.min(...values);

// A line is [name, rows of quantiles]. The axis ends before the last thousandth, which may lie far out.
function distributionChart(lines) {
  const kept = lines.map(([name, rows]) => [name, rows.filter((row) => row.share < 1)]);
  const ends = kept.map(([, rows]) => rows.at(-1).value);
  // One overloaded service would press the others against the axis.
  const logarithmic = spansDecades(ends, 2) && kept.every(([, rows]) => rows[0].value > 0);
  const x = valueAxis("", TIME, logarithmic ? Math.min(...ends) : largest(ends), {
    splitNumber: 4,
    ...(logarithmic && { type: "log" }),
  });
  return chart(230, {
    grid: plotArea(lines.length > 1 ? 36 : 14),
    legend: legend({ show: lines.length > 1 }),
    xAxis: x,
    yAxis: valueAxis("Share within", SHARE, 1, { max: 100 }),
    tooltip: tooltip(
      (items) =>
        items.map(
          (item) => `${item.seriesName}: ${digits(item.value[1])}% within ${shown(item.value[0] * x.size, TIME)}`,
        ),
      "axis",
    ),
    series: kept.map(([name, rows]) => ({
      name,
      type: "line",
      showSymbol: false,
      data: rows.map((row) => [row.value / x.size, row.share * 100]),
    })),
  });
}

// A point is [label, x, y, whether it is in trouble], and an axis [title, scale].
function labelledScatter(all, [xTitle, xScale], [yTitle, yScale]) {
  const points = all.filter(([, x, y]) => isNumber(x) && isNumber(y));
  const x = valueAxis(xTitle, xScale, largest(points.map((point) => point[1])), {
    scale: points.length > 8,
    splitNumber: 4,
  });
  const heights = points.map((point) => point[2]);
  const y = spansDecades(heights)
    ? valueAxis(yTitle, yScale, Math.min(...heights), { type: "log" })
    : valueAxis(yTitle, yScale, largest(heights));
  return chart(280, {
    grid: plotArea(24, 4, 40),
    xAxis: x,
    yAxis: y,
    tooltip: tooltip(({ data: { point } }) => [point[0], shown(point[1], xScale), shown(point[2], yScale)]),
    series: {
      type: "scatter",
      symbolSize: 11,
      pointNames: points.length <= 40 && points.map(([label]) => label),
      data: points.map((point, i) => ({
        point,
        value: [point[1] / x.size, point[2] / y.size],
        ...(point[3] ? crossLook() : { itemStyle: { color: colour(points.length <= 40 ? i : 0), opacity: 1 } }),
      })),
    },
  });
}
