// Room for a chart's labels at its present width. They wrap, and the chart grows, so that none collides or is hidden.

const LINE_HEIGHT = 14;
// Beyond so many, a legend turns pages and an axis skips labels.
const MOST_LABELS = 60;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;

// How many of the first letters fit, which is at least one.
function lettersWithin(letters, width) {
  let count = 1;
  while (count < letters.length && textWidth(letters.slice(0, count + 1).join("")) <= width) count++;
  return count;
}

// A text that needs more lines loses its middle, since names most often differ at their ends.
function wrapped(text, width, mostLines = 4) {
  const lines = [];
  let rest = [...String(text).replace(/\s+/g, " ")];
  while (rest.length > 1 && textWidth(rest.join("")) > width) {
    if (lines.length === mostLines - 1) {
      const head = mostLines === 1 ? rest.slice(0, lettersWithin(rest, width / 3)).join("") : "";
      const tail = lettersWithin([...rest].reverse(), width - textWidth(`${head}…`));
      return [...lines, `${head}…${rest.slice(-tail).join("")}`];
    }
    const fitting = lettersWithin(rest, width);
    const gap = rest.slice(0, fitting).findLastIndex((letter) => " ,/-_=".includes(letter));
    const end = gap >= fitting / 3 ? gap + 1 : fitting;
    lines.push(rest.slice(0, end).join("").trim());
    rest = rest.slice(end);
  }
  // ECharts keeps the widths of texts by text in a plain object, which "__proto__" would break.
  return [...lines, rest.join("").trim()].map((line) => (line in {} ? `${line} ` : line));
}

const widest = (lines) => largest(lines.map(textWidth));
const withLabels = (axis, look) => ({ ...axis, axisLabel: { ...axis.axisLabel, lineHeight: LINE_HEIGHT, ...look } });

// Each of these takes and gives {option, height}.

function fitLegend({ option, height }, width) {
  const { legend: given, grid, series } = option;
  if (!given || given.show === false) return { option, height };
  const names = given.data?.map((item) => item.name ?? item) ?? unique(series.map((one) => one.name).filter(Boolean));
  if (names.length > MOST_LABELS) {
    const formatter = (name) => wrapped(name, width / 3, 1)[0];
    return { option: { ...option, legend: { ...given, type: "scroll", formatter } }, height };
  }
  const linesOf = (name) => wrapped(name, width - 50);
  const rows = [];
  for (const lines of names.map(linesOf)) {
    const length = given.itemWidth + 6 + widest(lines) + given.itemGap;
    if (rows.length === 0 || rows.at(-1).length + length > width - 14) rows.push({ length: 0, lines: 0 });
    rows.at(-1).length += length;
    rows.at(-1).lines = Math.max(rows.at(-1).lines, lines.length);
  }
  const more = rows.reduce((sum, row) => sum + row.lines * LINE_HEIGHT + given.itemGap, -LINE_HEIGHT - given.itemGap);
  const textStyle = { ...given.textStyle, lineHeight: LINE_HEIGHT };
  const fitted = { ...given, textStyle, width: width - 14, formatter: (name) => linesOf(name).join("\n") };
  return { option: { ...option, legend: fitted, grid: { ...grid, top: grid.top + more } }, height: height + more };
}

function fitRows({ option, height }, width) {
  const { yAxis, xAxis, grid } = option;
  if (yAxis.type !== "category") return { option, height };
  const linesOf = (name) => wrapped(name, Math.min(0.36 * width, 340), width < 500 ? 6 : 4);
  const needed = yAxis.data.length * (LINE_HEIGHT * largest(yAxis.data.map((name) => linesOf(name).length)) + 6);
  const room = height - grid.top - grid.bottom - (xAxis.show === false ? 0 : 45);
  const showsAll = yAxis.data.length <= MOST_LABELS || needed <= room + 6 || option.series[0].type === "bar";
  const look = { interval: showsAll ? 0 : "auto", formatter: (name) => linesOf(name).join("\n") };
  return {
    option: { ...option, yAxis: withLabels(yAxis, look) },
    height: height + (showsAll ? Math.max(0, needed - room) : 0),
  };
}

function fitColumns({ option, height }, width) {
  const { xAxis, yAxis } = option;
  if (xAxis.type !== "category") return { option, height };
  const beside = yAxis.type === "category" ? Math.min(0.36 * width, widest(yAxis.data)) + 70 : 90;
  const column = (width - beside) / xAxis.data.length;
  const isUpright = column < 80 && widest(xAxis.data) > column - 8;
  const linesOf = (name) =>
    isUpright ? wrapped(name, 160, Math.max(1, Math.floor(column / 16))) : wrapped(name, column - 8, 6);
  const labels = xAxis.data.slice(0, 10 * MOST_LABELS).map(linesOf);
  const depth = largest(labels.map((lines) => (isUpright ? widest(lines) : lines.length * LINE_HEIGHT)));
  const look = {
    interval: column >= 12 ? 0 : "auto",
    rotate: isUpright ? 90 : 0,
    formatter: (name) => linesOf(name).join("\n"),
  };
  return { option: { ...option, xAxis: withLabels(xAxis, look) }, height: height + depth - LINE_HEIGHT };
}

// A series with `pointNames` has them in a column beside the plot, each with a line to its point.
function fitPointNames({ option, height }, width) {
  const [series, ...others] = option.series;
  if (!series?.pointNames) return { option, height };
  const names = series.pointNames.map((name) => wrapped(name, 0.36 * width, width < 500 ? 6 : 4));
  const column = largest(names.map(widest)) + 8;
  const named = {
    ...series,
    label: {
      show: true,
      color: SOFT,
      opacity: 1,
      padding: [3, 0],
      backgroundColor: "var(--paper)",
      lineHeight: LINE_HEIGHT,
      formatter: ({ dataIndex }) => names[dataIndex].join("\n"),
    },
    labelLayout: { x: width - column, align: "left", moveOverlap: "shiftY" },
    labelLine: { show: true, length2: 6, lineStyle: { opacity: 0.6 } },
  };
  return {
    option: { ...option, series: [named, ...others], grid: { ...option.grid, right: column + 30 } },
    height: Math.max(height, names.reduce((sum, lines) => sum + lines.length * LINE_HEIGHT + 8, 20)),
  };
}

function fitAxisNames({ option, height }, width) {
  const within = (axis, length) => ({
    ...axis,
    name: wrapped(axis.name ?? "", length, 3).join("\n"),
    nameTextStyle: { ...axis.nameTextStyle, lineHeight: LINE_HEIGHT },
  });
  const [xAxis, yAxis] = [within(option.xAxis, width - option.grid.right - 50), within(option.yAxis, height - 70)];
  return { option: { ...option, xAxis, yAxis }, height };
}

function withRoomForLabels(option, height, width) {
  const hasAxes = option.grid && option.xAxis?.type && option.yAxis?.type;
  const fits = hasAxes ? [fitLegend, fitRows, fitColumns, fitPointNames, fitAxisNames] : [];
  return fits.reduce((made, fit) => fit(made, width), { option, height });
}
