// The devices in rows by kind, and the links between them coloured by load.

const DEVICE_ROWS = new Map([
  ["core", "Core switches"],
  ["spine", "Spine switches"],
  ["leaf", "Leaf switches"],
  ["nic", "NICs"],
  ["file-system", "File systems"],
  ["storage-network", "Storage networks"],
  ["nvme", "Local drives"],
  ["memory", "Host memory"],
  ["cpu", "CPUs"],
  ["pcie", "PCIe switches"],
  ["gpu", "GPUs"],
  ["nvswitch", "NVSwitches"],
]);
const LOAD_BANDS = [
  [0, "Idle", "var(--idle)"],
  [0.01, "Up to 1%", "var(--faint-load)"],
  [0.05, "1–5%", "#6ba6d6"],
  [0.2, "5–20%", "#2f6fb3"],
  [0.5, "20–50%", "#e2b33c"],
  [0.8, "50–80%", "#e57a2e"],
  [Infinity, "Over 80%", "#b8292f"],
];

// A server's own parts only clutter the picture unless data passes through them to somewhere that is drawn.
function kindsToDraw({ devices, bundles }) {
  const joins = (bundle, kind) => [bundle.from, bundle.to].some((end) => devices[end].kind === kind);
  const carries = (kind, least) => bundles.some((bundle) => joins(bundle, kind) && bundle.peak_load > least);
  const onCpus = (kind) => bundles.some((bundle) => joins(bundle, "cpu") && joins(bundle, kind));
  const hidden = {
    memory: !carries("memory", 0.01),
    nvme: !carries("nvme", 0),
    cpu: !carries("cpu", 0) && !onCpus("gpu") && !onCpus("storage-network"),
  };
  return [...DEVICE_ROWS.keys()].filter((kind) => devices.some((device) => device.kind === kind) && !hidden[kind]);
}

// Not when every box of leaves holds all the rails.
const showsRails = ({ devices }) => new Set(devices.map((device) => device.rails).filter(Boolean)).size > 1;

// A band behind the servers of each rack, or of each few.
function rackBands(rows, kinds) {
  const gpus = rows[kinds.indexOf("gpu")] ?? [];
  const top = kinds.findIndex((kind) => !["core", "spine", "leaf"].includes(kind));
  const racks = grouped(gpus, (device) => device.racks).filter(([name]) => name);
  function renderItem({ dataIndex }, api) {
    const [name, devices] = racks[dataIndex];
    const [x, y] = api.coord([gpus.indexOf(devices[0]) / gpus.length, top]);
    const [width, row] = api.size([devices.length / gpus.length, 1]);
    const shape = { x: x + 2, y: y - row / 4, width: width - 4, height: row * (kinds.length - top - 0.27), r: 4 };
    const text = width < 70 ? name.split("–")[0] : `${name.includes("–") ? "racks" : "rack"} ${name}`;
    return {
      type: "rect",
      shape,
      style: { fill: "#8895a51f" },
      textContent: { style: { text, fill: themed(SOFT), fontSize: 10, width, overflow: "truncate" } },
      textConfig: { position: "insideBottom", distance: 2 },
    };
  }
  return { type: "custom", renderItem, z: 1, silent: true, data: racks.map(() => [0, top]) };
}

function topologyChart(tables, measure) {
  const kinds = kindsToDraw(tables);
  const rows = kinds.map((kind) => tables.devices.filter((device) => device.kind === kind));
  const places = new Map(rows.flatMap((row, y) => row.map((device, i) => [device, [(i + 0.5) / row.length, y]])));
  const named = (device) => (device.count > 1 ? `${device.first} to ${device.last}` : device.first);
  const links = tables.bundles
    .map((bundle) => ({ ...bundle, a: tables.devices[bundle.from], b: tables.devices[bundle.to] }))
    .filter(({ a, b }) => places.has(a) && places.has(b));

  const tierSizes = new Map(grouped(links, (link) => link.tier));

  // Links within a row or past one are bowed, so that they hide nothing.
  function line(link) {
    const [from, to] = [places.get(link.a), places.get(link.b)].sort((p, q) => p[0] - q[0]);
    const curveness =
      from[1] === to[1] ? Math.min(0.6, 0.06 / (to[0] - from[0] || 1)) : Math.abs(from[1] - to[1]) > 1 ? 0.12 : 0;
    const width = tierSizes.get(link.tier).length > 100 ? 1 : 2.5;
    const loop = [
      [from[0] - 0.008, from[1]],
      [from[0] + 0.008, from[1]],
    ];
    return {
      link,
      coords: link.a === link.b ? loop : [from, to],
      lineStyle: { width, curveness: link.a === link.b ? 2 : curveness },
    };
  }
  const bandOf = (link) => LOAD_BANDS.find(([most]) => link[measure] <= most);
  const describe = ({ data: { link, device } }) =>
    device
      ? [named(device), counted(device.count, "device")]
      : [
          `${named(link.a)} ↔ ${named(link.b)}`,
          `${keyInWords(link.tier)}: ${counted(link.links / 2, "link")}, ${shown(link.capacity_bytes_per_s / 2, BANDWIDTH)} each way in all`,
          `Busiest: ${shown(link.mean_load, SHARE)} on average, ${shown(link.peak_load, SHARE)} at its peak`,
        ];
  const total = (row) => digits(row.reduce((sum, device) => sum + device.count, 0));

  const drawing = chart(
    50 + Math.min(64 * kinds.length, 520),
    {
      grid: plotArea(30, 0, 4),
      legend: legend({ selectedMode: false, data: LOAD_BANDS.map(([, name]) => name) }),
      tooltip: tooltip(describe),
      xAxis: { type: "value", min: 0, max: 1, show: false },
      yAxis: categoryAxis(
        kinds.map((kind, i) => `${DEVICE_ROWS.get(kind)} (${total(rows[i])})`),
        { inverse: true },
      ),
      series: [
        rackBands(rows, kinds),
        ...LOAD_BANDS.map((band, i) => ({
          name: band[1],
          type: "lines",
          coordinateSystem: "cartesian2d",
          z: 2 + i,
          progressive: 0,
          color: band[2],
          lineStyle: { color: band[2], opacity: 0.85 },
          emphasis: { lineStyle: { width: 4 } },
          data: links.filter((link) => bandOf(link) === band).map(line),
        })),
        {
          type: "scatter",
          z: 20,
          symbol: "roundRect",
          symbolSize: 13,
          itemStyle: { color: "var(--device)", opacity: 1, borderColor: "var(--paper)" },
          label: {
            show: showsRails(tables),
            position: "top",
            distance: 2,
            fontSize: 10,
            color: "var(--ink)",
            backgroundColor: "var(--paper)",
            formatter: ({ data: { device } }) => (device.rails ? `r${device.rails}` : ""),
          },
          data: [...places].map(([device, value]) => ({ device, value })),
        },
      ],
    },
    "canvas",
  );
  return atLeastWide(170 + (showsRails(tables) ? 24 : 15) * largest(rows.map((row) => row.length)), drawing);
}

function networkSection({ summary, tables }) {
  if (!tables.bundles) return null;
  const isFolded = tables.devices.some((device) => device.count > 1);
  const busiest = (summary.words.cluster.busiest_links ?? []).map((link) => [
    keyInWords(link.tier),
    `${link.from} → ${link.to}`,
    link.mean_load,
    link.peak_load,
  ]);
  const tiers = grouped(tables["series/link_load"] ?? [], (row) => row.line).filter(([, rows]) =>
    rows.some((row) => row.load > 0),
  );
  const { oversubscription, uplinks_used: uplinksUsed } = summary.cluster;
  const quiet = busiest.length === 0 ? " No job sent any traffic." : "";
  const thinned =
    oversubscription > 1
      ? ` The fabric is ${summary.words.cluster.oversubscription}:1 oversubscribed${uplinksUsed ? "" : ", but no traffic reached its uplinks"}.`
      : "";
  return section(
    "The network",
    figures(
      figure(
        ".wide",
        "Topology, coloured by link load",
        (isFolded
          ? "A box stands for neighbouring devices, and a line has the colour of the busiest link between two boxes."
          : "Each link has the colour of its busier direction.") +
          (showsRails(tables) ? " A leaf marked r3 is on the rail of each server's nic3." : "") +
          thinned +
          quiet,
        withMenus(
          [
            [
              "Load",
              [
                ["mean over the run", "mean_load"],
                ["peak", "peak_load"],
              ],
            ],
          ],
          (measure) => topologyChart(tables, measure),
          false,
        ),
      ),
      tiers.length > 0 &&
        figure(
          "",
          "Load over time",
          "The mean over all links of a tier.",
          seriesChart(
            tiers.map(([tier, rows]) => [keyInWords(tier), rows, "load"]),
            "Load",
            SHARE,
          ),
        ),
      busiest.length > 0 &&
        figure(
          "",
          "The busiest link of each tier",
          "As a share of its nominal rate.",
          table("llr", ["Tier", "Link", "Mean", "Peak"], busiest),
        ),
      linkTrafficFigure({ summary, tables }),
    ),
  );
}
