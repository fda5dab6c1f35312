const form = document.getElementById("filters");
const groups = document.querySelectorAll("#numbers section, #numbers tbody");
// A row's title often makes sense only under its headings, so the search covers those too.
const rows = [...document.querySelectorAll("#numbers tr[data-audit]")].map((element) => {
  const headings = [element.closest("section").querySelector("h3"), element.parentNode.querySelector(".section")];
  return { element, text: [element, ...headings].map((node) => node?.textContent).join(" ").toLowerCase() };
});

function applyFilters() {
  const { text: query, ...choices } = Object.fromEntries(new FormData(form));
  const words = query.toLowerCase().split(/\s+/);
  for (const { element, text } of rows) {
    const isChosen = Object.entries(choices).every(([name, value]) => !value || element.dataset[name] === value);
    element.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  for (const group of groups) group.hidden = !group.querySelector("tr[data-audit]:not([hidden])");
  form.querySelector("output").value = `${rows.filter((row) => !row.element.hidden).length} of ${rows.length} shown`;
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
// A link to an audit must not point at a hidden section.
document.getElementById("counts").addEventListener("click", (event) => {
  if (!event.target.closest("a")) return;
  form.reset();
  applyFilters();
});
form.hidden = false;
applyFilters();
