// Zooming along time. The plain wheel is left to scroll the page.

const ZOOM_HINT = "To zoom, use the buttons, drag the slider, or hold Ctrl and scroll.";

function zoomOptions(filterMode) {
  const shared = { filterMode, xAxisIndex: 0 };
  const slider = {
    type: "slider",
    height: 18,
    bottom: 8,
    showDataShadow: false,
    showDetail: false,
    brushSelect: false,
    borderColor: "var(--axis)",
    backgroundColor: "var(--paper)",
    fillerColor: "var(--chosen)",
    handleStyle: { color: "var(--paper)", borderColor: SOFT },
  };
  return [
    { ...shared, ...slider },
    { ...shared, type: "inside", zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false },
  ];
}

// Zooms the charts together. `onZoom` gets the start and the end as shares of the whole, once the reader pauses.
// Returns the `buttons`, and `show`, which zooms to such shares.
function zoomTogether(boxes, onZoom) {
  let [from, to] = [0, 1];
  let pause;
  function follow(source) {
    const zoom = { start: 100 * from, end: 100 * to };
    for (const box of boxes.filter((other) => other !== source)) {
      chartStates.get(box).zoom = zoom;
      echarts.getInstanceByDom(box)?.dispatchAction({ type: "dataZoom", ...zoom }, { silent: true });
    }
  }
  function show(start, end) {
    [from, to] = [start, end];
    clearTimeout(pause);
    follow();
    onZoom?.(from, to);
  }
  function scale(factor) {
    const length = Math.min(1, (to - from) * factor);
    const start = Math.min(Math.max(0, (from + to - length) / 2), 1 - length);
    show(start, start + length);
  }
  for (const box of boxes) {
    // ECharts would swallow the wheel even where it does not zoom.
    for (const name of ["wheel", "mousewheel"]) {
      box.addEventListener(name, (event) => event.ctrlKey || event.stopPropagation(), { capture: true, passive: true });
    }
    box.addEventListener("zoomed", () => {
      const { start, end } = chartStates.get(box).zoom;
      [from, to] = [start / 100, end / 100];
      follow(box);
      clearTimeout(pause);
      if (onZoom) pause = setTimeout(() => onZoom(from, to), 80);
    });
  }
  const button = (text, onclick) => Object.assign(element("button", text), { onclick });
  const buttons = [
    button("Zoom in", () => scale(0.5)),
    button("Zoom out", () => scale(2)),
    button("Show all", () => show(0, 1)),
  ];
  return { buttons: element("span.buttons", buttons), show };
}

const zoomable = (box) => [element("div.controls", zoomTogether([box]).buttons), box];
