// Marks on the points of a sweep that are no answer: invalid, too large, overloaded, outside their SLO or cut short.

const CROSS = "path://M2,0L5,3L8,0L10,2L7,5L10,8L8,10L5,7L2,10L0,8L3,5L0,2Z";
const crossLook = (size = 13) => ({ symbol: CROSS, symbolSize: size, itemStyle: { color: "var(--bad)", opacity: 1 } });

// What the marks among these points stand for: "invalid, misses its SLO".
function marksInWords(points) {
  const inBrief = (trouble) =>
    /^\d+ of \d+ ok$/.test(trouble) ? "some runs failed" : trouble.split(": ").at(-1).replace(/ in \d+ of .*/, "");
  const troubles = points.flatMap((point) => point.trouble.split("; "));
  return unique(troubles.filter((trouble) => trouble && trouble !== "...").map(inBrief)).join(", ");
}

const pointInWords = (point, result) => [
  point.label,
  isNumber(point[result.name]) && estimateInWords(point, result),
  point.trouble,
];

// Crosses over a result's curves. A point without the result has its cross on the x axis.
function markSeries(points, result, place, y) {
  const marked = points.filter((point) => point.trouble);
  const [size, name] = [points.length > 200 ? 7 : 13, marksInWords(marked)];
  const known = marked.filter((point) => isNumber(point[result.name]));
  const unknown = marked.filter((point) => !isNumber(point[result.name]));
  function renderItem({ coordSys }, api) {
    const [x, bottom] = [api.coord([api.value(0), 1])[0], coordSys.y + coordSys.height];
    const shape = { pathData: CROSS.slice(7), x: x - size / 2, y: bottom - size / 2, width: size, height: size };
    return { type: "path", shape, style: { fill: themed("var(--bad)") } };
  }
  const onAxis = unknown.map((point) => ({ point, value: [place(point)] }));
  const onCurves = known.map((point) => ({ point, value: [place(point), point[result.name] / y.size] }));
  return [
    { name, type: "scatter", z: 10, ...crossLook(size), data: onCurves },
    { name, type: "custom", z: 10, renderItem, encode: { x: 0, y: -1 }, data: onAxis },
  ].filter(() => marked.length > 0);
}

function markedLegend(lineNames, points) {
  const marks = marksInWords(points);
  const data = [
    ...(lineNames.length > 1 ? lineNames.map((name) => withSafeName({ name })) : []),
    ...(marks ? [{ name: marks, icon: CROSS }] : []),
  ];
  return legend({ show: data.length > 0, data, itemHeight: 10 });
}
