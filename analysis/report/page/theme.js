// Charts take their colours from style.css. A canvas cannot read CSS variables, so they are looked up at each drawing.

const themeColours = new Map();

// The present value of "var(--name)". Any other colour stays as it is.
function themed(color) {
  if (typeof color !== "string" || !color.startsWith("var(")) return color;
  if (!themeColours.has(color)) {
    themeColours.set(color, getComputedStyle(document.documentElement).getPropertyValue(color.slice(4, -1)).trim());
  }
  return themeColours.get(color);
}

// A copy of a chart's option. Only colours are looked up, since a user's name may be any text.
function inTheme(option, isColour = false) {
  if (Array.isArray(option)) return option.map((item) => inTheme(item, isColour));
  if (!option || Object.getPrototypeOf(option) !== Object.prototype) return isColour ? themed(option) : option;
  return Object.fromEntries(Object.entries(option).map(([key, value]) => [key, inTheme(value, /color$/i.test(key))]));
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  forgetCharts();
  drawCharts();
});
