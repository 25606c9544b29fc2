// The page's elements. Text enters only as text nodes, so no name is ever read as markup.

// `kind` is a tag and its classes: "div.tile". Children that are missing or false are left out.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const note = (text) => text && element("p.note", text);
// `help` is Markdown, and becomes a tooltip without its marks.
const withHelp = (made, help) => Object.assign(made, { title: help.replace(/\[(.*?)\]\(.*?\)|`/g, "$1") });
const tile = ({ title, text, help, interval }) =>
  withHelp(element("div.tile", element("b", text), element("span", title), interval && element("i", interval)), help);
const labelled = (label, text) => element("span", element("span.note", `${label} `), text);
const folded = (title, text) => element("details", element("summary", title), element("pre", text));

// None when there is nothing to put in it.
function section(title, ...children) {
  return children.flat(Infinity).some(Boolean) && element("section", element("h2", title), children);
}

function figures(...all) {
  return all.flat(Infinity).some(Boolean) && element("div.figures", all);
}

// `size` is "", ".wide" or ".third".
function figure(size, title, caption, ...content) {
  return element(`figure${size}`, element("figcaption", element("h3", title), note(caption)), content);
}

// `align` has an "l" or an "r" for each column, and its last letter holds for the rest.
function table(align, heading, rows) {
  const cells = (tag, row) =>
    row.map((cell, i) => element((align[i] ?? align.at(-1)) === "r" ? `${tag}.right` : tag, cell));
  return (
    rows.length > 0 &&
    element(
      rows.length > 40 ? "div.table.long" : "div.table",
      element(
        "table",
        element("thead", element("tr", cells("th", heading))),
        element(
          "tbody",
          rows.map((row) => element("tr", cells("td", row))),
        ),
      ),
    )
  );
}

// What `draw` makes of the chosen values, drawn again whenever one changes. A menu is [label, [[text, value], ...]].
// Paper gets every choice of the first menu, unless `printsAll` is false.
function withMenus(menus, draw, printsAll = true) {
  const view = element("div");
  const selects = menus.map(([, options]) =>
    element(
      "select",
      options.map(([text]) => element("option", text)),
    ),
  );
  const chosen = () => selects.map((select, i) => menus[i][1][select.selectedIndex]?.[1]);
  const redraw = () => {
    disposeCharts(view);
    view.replaceChildren(element("div", draw(...chosen())));
    drawCharts();
  };
  for (const select of selects) select.addEventListener("change", redraw);
  redraw();
  const labels = menus.map(([label, options], i) => options.length > 1 && element("label", label, selects[i]));
  const whole = element("div.menus", labels.some(Boolean) && element("div.controls", labels), view);
  const [[label, options]] = menus;
  const choices = options.map(([text, value]) => [text, () => draw(value, ...chosen().slice(1))]);
  if (printsAll && choices.length > 1) printedChoices.set(whole, { label, choices });
  return whole;
}

function warningList(warnings) {
  return (
    warnings.length > 0 &&
    element(
      "div.callout.warning",
      element("b", "Warnings"),
      element(
        "ul",
        warnings.map((warning) => element("li", warning)),
      ),
    )
  );
}
