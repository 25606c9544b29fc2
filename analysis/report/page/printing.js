// Paper is light and of one width, whatever the window, and has no menus to choose from.

const isPrinting = () => document.documentElement.classList.contains("printing");

// Of an element with a menu: the menu's label, and for each choice its text and a function that draws it.
const printedChoices = new WeakMap();

function printedChoice(label, [text, draw]) {
  const choice = element("div.choice", element("h3", `${label}: ${text}`), draw());
  // Its sections may run over many pages.
  for (const heading of choice.querySelectorAll("h2")) heading.prepend(`${text}: `);
  return choice;
}

function unfoldMenus(parent) {
  for (const menus of parent.querySelectorAll(".menus")) {
    if (!printedChoices.has(menus) || menus.closest(".unfolded")) continue;
    const { label, choices } = printedChoices.get(menus);
    const all = element("div.printed", choices.map((choice) => printedChoice(label, choice)));
    menus.classList.add("unfolded");
    menus.after(all);
    unfoldMenus(all);
  }
}

function foldMenus() {
  for (const all of document.querySelectorAll(".printed")) all.remove();
  for (const menus of document.querySelectorAll(".unfolded")) menus.classList.remove("unfolded");
}

// A table that scrolls sideways on a screen is made smaller on paper.
function fitTables(printing) {
  for (const wide of document.querySelectorAll(".table > table")) {
    const room = wide.parentElement.clientWidth;
    wide.style.zoom = printing && wide.offsetWidth > room + 1 ? (0.97 * room) / wide.offsetWidth : "";
  }
}

// Browsers lay out the pages without waiting for scripts, so the page takes its printed form beforehand.
function setPrinting(printing) {
  if (isPrinting() === printing) return;
  document.documentElement.classList.toggle("printing", printing);
  forgetCharts();
  if (printing) unfoldMenus(document);
  else foldMenus();
  fitTables(printing);
  drawCharts();
}

const printMedia = matchMedia("print");
let isInPrintDialog = false;
addEventListener("beforeprint", () => setPrinting((isInPrintDialog = true)));
addEventListener("afterprint", () => setPrinting((isInPrintDialog = false)));
printMedia.addEventListener("change", () => setPrinting(isInPrintDialog || printMedia.matches));
