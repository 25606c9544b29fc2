// Reads the data and builds the page.

// A ChartTable as a list of objects.
function tableRows(packed) {
  const { columns, texts, rows } = packed;
  if (typeof rows === "string") return unpackedRows(packed);
  return rows.map((row) =>
    Object.fromEntries(row.map((cell, i) => [columns[i], typeof cell === "string" ? texts[cell] : cell])),
  );
}

function buildPage() {
  const { files } = DATA;
  for (const file of files) {
    file.tables = Object.fromEntries(Object.entries(file.tables).map(([name, packed]) => [name, tableRows(packed)]));
  }
  const page = DATA.verdict ? comparisonPage(files) : files[0].summary ? runPage(files[0]) : sweepPage(files[0]);
  const sections = [...page.sections, furtherJobsSection(files)].filter(Boolean);
  const links = sections.map((one, i) => {
    one.id = `section-${i}`;
    return Object.assign(element("a", one.firstChild.textContent), { href: `#${one.id}` });
  });
  document.querySelector("header").append(element("p.lead", page.lead), element("nav", links));
  document.querySelector("main").append(...sections);
  drawCharts();
  setPrinting(printMedia.matches);
  document.getElementById("text").open = false;
}

buildPage();
