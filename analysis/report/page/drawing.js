// Draws charts, and draws them again when their width, their theme or their data change.

// Of each chart's element: {height, option, renderer}, and what the reader has zoomed to or switched off.
const chartStates = new WeakMap();

// A chart needs its size, so it is drawn once its element is in the page.
function chart(height, option, renderer = "svg") {
  const box = element("div.chart");
  box.style.height = `${height}px`;
  chartStates.set(box, { height, option, renderer });
  return box;
}

// A chart that would be unreadable below this width scrolls sideways.
function atLeastWide(width, box) {
  box.style.minWidth = `${width}px`;
  return element("div.sideways", box);
}

// ECharts keeps series by name in plain objects, where "__proto__" or "constructor" would break it.
const withSafeName = (series) => (series.name in {} ? { ...series, name: `${series.name} ` } : series);

function startChart(box, state) {
  // Chromium prints only a part of a canvas that is drawn while it prints.
  const drawn = echarts.init(box, null, { renderer: isPrinting() ? "svg" : state.renderer });
  drawn.on("legendselectchanged", ({ selected }) => (state.selected = selected));
  drawn.on("datazoom", (event) => {
    const { start, end } = event.batch?.[0] ?? event;
    const [from, to] = [start, end].every(isNumber) ? [start, end] : zoomInChart(drawn);
    state.zoom = { start: from, end: to };
    box.dispatchEvent(new Event("zoomed"));
  });
  return drawn;
}

function zoomInChart(drawn) {
  const [{ start, end }] = drawn.getOption().dataZoom;
  return [start, end];
}

function drawChart(box) {
  const state = chartStates.get(box);
  const series = [state.option.series].flat().map(withSafeName);
  state.width = box.clientWidth;
  const { option, height } = withRoomForLabels({ ...state.option, series }, state.height, state.width);
  box.style.height = `${height}px`;
  const drawn = echarts.getInstanceByDom(box) ?? startChart(box, state);
  if (drawn.getWidth() !== state.width || drawn.getHeight() !== box.clientHeight) drawn.resize();
  const whole = inTheme({
    animation: false,
    color: series.map((_, i) => colour(i)),
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    ...option,
    ...(option.legend && { legend: { ...option.legend, selected: state.selected ?? {} } }),
    ...(option.dataZoom && { dataZoom: option.dataZoom.map((zoom) => ({ ...zoom, ...state.zoom })) }),
  });
  // Merged, so that a slider stays in the hand that drags it.
  drawn.setOption(whole, { replaceMerge: ["series", "visualMap"] });
}

const chartBoxes = (parent = document) => [...parent.querySelectorAll(".chart")];
const isShown = (box) => box.clientWidth > 0;

// Those that are new, or have another width.
function drawCharts() {
  for (const box of chartBoxes().filter(isShown)) {
    if (chartStates.get(box).width !== box.clientWidth) drawChart(box);
  }
}

// So that `drawCharts` draws them all afresh.
function forgetCharts() {
  themeColours.clear();
  disposeCharts(document);
  for (const box of chartBoxes()) chartStates.get(box).width = null;
}

function changeChart(box, option) {
  Object.assign(chartStates.get(box), { option, width: null });
  if (isShown(box)) drawChart(box);
}

const disposeCharts = (parent) => chartBoxes(parent).forEach((box) => echarts.getInstanceByDom(box)?.dispose());
addEventListener("resize", drawCharts);
