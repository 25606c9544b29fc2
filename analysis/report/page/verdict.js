// What to buy, and its figures for finance. The program words both, as it does for the terminal.

// A table is {title, align, rows}, and its first row is the heading.
function wordedTable({ title, align, rows }, size = ".wide") {
  const [heading, ...body] = rows.map((row) => row.cells);
  return heading && figure(size, title, "", table(align, heading, body));
}

const financeFigures = (run) => figures(run.finance.map((one) => wordedTable(one)));

function verdictSection(verdict, caveats) {
  const tiles = verdict.tiles.map(({ title, text }) => tile({ title, text, help: "" }));
  const flips = verdict.flips.map(({ text }) => element("li", text));
  return section(
    "The verdict",
    element(verdict.best === null ? "p.headline.bad" : "p.headline", verdict.headline),
    tiles.length > 0 && element("div.tiles", tiles),
    element("p.reasons", verdict.text.slice(verdict.headline.length)),
    flips.length > 0 && element("div.callout", element("b", "What would overturn it"), element("ul", flips)),
    figures(verdict.tables.map((one) => wordedTable(one))),
    note(verdict.notes.join(" ")),
    caveats,
  );
}

function financeSection(verdict, runs) {
  const best = runs.find((run) => run.label === verdict.best);
  const finance = best && [best.finance[0], ...verdict.finance]; // the run's bill, and the verdict's own cash flow
  return best && section("For finance", element("p", `These are of ${best.label}.`), financeFigures({ finance }));
}
