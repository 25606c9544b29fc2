// The data, and words for the numbers that only the page knows. The program words the summary's own figures.

const DATA = JSON.parse(document.getElementById("data").textContent);

const isNumber = Number.isFinite;
const unique = (items) => [...new Set(items)];
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A list of [key, items], in the order in which the keys came.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

// A scale is a list of units {from, size, name}, from sim/units.cpp. Anything else, such as money, is counted.
const SCALES = new Map(Object.entries(DATA.scales));
const scaleOf = (base) =>
  SCALES.get(base) ?? SCALES.get("1").map((unit) => ({ ...unit, name: `${unit.name} ${base.replace(/^1/, "")}` }));
const [TIME, MONTHS, COUNT, SHARE, BYTES, BANDWIDTH, POWER] = ["s", "months", "1", "%", "B", "B/s", "W"].map(scaleOf);
const unitFor = (scale, value) => scale.findLast(({ from }) => Math.abs(value || 1) >= from);

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const wholeDigits = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const digits = (number) => (Math.abs(number) >= 1000 ? wholeDigits : threeDigits).format(number);
const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

function shown(value, scale = COUNT) {
  if (!isNumber(value)) return "-";
  const { size, name } = unitFor(scale, value);
  return size === 0 ? name : digits(scale === SHARE ? Number((value / size).toFixed(1)) : value / size) + name;
}

const WORDS = new Map([
  ["comm", "communication"],
  ["kv", "KV"],
  ["gpu", "GPU"],
  ["gpus", "GPUs"],
  ["nic", "NIC"],
  ["nvme", "NVMe"],
  ["nics", "NICs"],
  ["cpu", "CPU"],
  ["pcie", "PCIe"],
  ["nvlink", "NVLink"],
  ["xgmi", "xGMI"],
  ["c2c", "C2C"],
  ["ttft", "TTFT"],
  ["tpot", "TPOT"],
  ["itl", "ITL"],
  ["slo", "SLO"],
  ["mfu", "MFU"],
  ["pue", "PUE"],
]);

function keyInWords(key) {
  return key
    .split(/[_ -]/)
    .map((word, i) => word.replace(/\w+/, (bare) => WORDS.get(bare) ?? (i === 0 ? capitalized(bare) : bare)))
    .join(" ");
}

// The positive numbers of a map as [label, value], largest first.
function partsOf(figures) {
  return Object.entries(figures ?? {})
    .filter(([key, value]) => key !== "total" && isNumber(value) && value > 0)
    .map(([key, value]) => [keyInWords(key), value])
    .sort((a, b) => b[1] - a[1]);
}
