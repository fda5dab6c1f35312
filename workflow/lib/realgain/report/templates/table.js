const PAGE_SIZE = 100;
const form = document.getElementById("pager");
const { text, page, previous, next } = form.elements;
const lines = document.getElementById("rows").textContent.split("\n").filter(Boolean);
const columns = [...document.querySelectorAll("[data-column]")].map((cell) => cell.dataset.column);
let rowIndexes = [...lines.keys()];
let searchTexts;

function parseCells(line) {
  // A number keeps its source text, since a double would round a long id.
  const row = JSON.parse(line, (key, value, context) => (typeof value === "number" ? context?.source ?? value : value));
  return columns.map((name) => (row[name] instanceof Object ? JSON.stringify(row[name]) : String(row[name] ?? "")));
}

function showPage(number) {
  const pageCount = Math.max(1, Math.ceil(rowIndexes.length / PAGE_SIZE));
  const current = Math.min(Math.max(Math.trunc(number) || 1, 1), pageCount);
  const body = document.querySelector("tbody");
  body.replaceChildren();
  for (const index of rowIndexes.slice((current - 1) * PAGE_SIZE, current * PAGE_SIZE)) {
    const row = body.insertRow();
    row.appendChild(document.createElement("th")).textContent = index + 1;
    for (const cell of parseCells(lines[index])) row.insertCell().textContent = cell;
  }
  Object.assign(page, { value: current, max: pageCount });
  previous.disabled = current === 1;
  next.disabled = current === pageCount;
  form.querySelector("output").value = `Page ${current} of ${pageCount}; rows: ${rowIndexes.length.toLocaleString("en")}`;
}

text.addEventListener("input", () => {
  searchTexts ??= lines.map((line) => parseCells(line).join(" ").toLowerCase());
  const words = text.value.toLowerCase().split(/\s+/);
  rowIndexes = [...lines.keys()].filter((index) => words.every((word) => searchTexts[index].includes(word)));
  showPage(1);
});
page.addEventListener("change", () => showPage(page.valueAsNumber));
previous.addEventListener("click", () => showPage(page.valueAsNumber - 1));
next.addEventListener("click", () => showPage(page.valueAsNumber + 1));
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
showPage(1);
