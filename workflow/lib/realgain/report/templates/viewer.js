// The viewer's controls, list and keyboard. Its state is the URL fragment `#items?NAME=VALUE&...`.

const FRAGMENT = "#items";
const DEFAULT_STATE = { view: "", filter: "all", task: "", step: "", q: "", sort: "changed", item: "" };
// The rows that are rendered beyond each edge of the list.
const OVERSCAN_ROW_COUNT = 4;
const MAX_PREVIEW_LENGTH = 160;

const root = document.getElementById("items");
const findPart = (name) => root.querySelector(`.viewer-${name}`);
const [list, listContent, detail] = ["list", "list-content", "detail"].map(findPart);
const controls = Object.fromEntries([...root.querySelectorAll("[name]")].map((control) => [control.name, control]));

const pageData = JSON.parse(findPart("index").textContent);
const store = new TextStore(document.getElementsByClassName("viewer-chunk"), pageData.text_count, pageData.texts_per_chunk);
const tables = new Map();
const views = pageData.tables.flatMap((data) => data.views.map((view) => ({ ...view, data })));
const filterButtons = Object.entries(FILTERS).map(([name, { label, symbol }]) => {
  const button = createElement("button", `is-${name}`, symbol && createElement("i", "", symbol), label, createElement("b"));
  button.value = name;
  button.addEventListener("click", () => updateState({ filter: name }));
  return button;
});

let state, view, table, selection;
// The position of the current item in `selection.items`, or -1.
let position = -1;

function formatFragment(values) {
  const pairs = Object.entries(values).filter(([name, value]) => value !== DEFAULT_STATE[name]);
  return pairs.length ? `${FRAGMENT}?${new URLSearchParams(pairs)}` : FRAGMENT;
}

/** Replace the options of `select` by `values`, which include `value` even if the data lack it. */
function setOptions(select, allLabel, values, value, isHidden) {
  const options = [...new Set([...values, value])].filter(Boolean).map((name) => new Option(name, name));
  select.replaceChildren(new Option(allLabel, ""));
  for (const option of options) select.append(option);
  select.closest("label").hidden = isHidden && !value;
}

/** Render everything for `newState`. */
function applyState(newState) {
  state = newState;
  if (!Object.hasOwn(FILTERS, state.filter)) state.filter = DEFAULT_STATE.filter;
  if (![...controls.sort.options].some(({ value }) => value === state.sort)) state.sort = DEFAULT_STATE.sort;
  view = views.find(({ id }) => id === state.view) ?? views[0];
  table = tables.get(view.data) ?? new ResponseTable(view.data, store);
  tables.set(view.data, table);
  state.step = table.resolveStep(state.step);
  selection = table.selectItems(view, state);

  const tasks = (table.taskNames ??= [...new Set(table.tasks)]);
  setOptions(controls.task, "All tasks", tasks, state.task, tasks.length < 2);
  setOptions(controls.step, "Start and end", table.versions, state.step, table.versions.length < 3);
  for (const [name, control] of Object.entries(controls)) {
    const value = name === "view" ? view.id : state[name];
    // An assignment would move the caret of the search field.
    if (control.value !== value) control.value = value;
  }
  filterButtons.forEach((button, index) => {
    const [count, isActive] = [selection.counts[index], button.value === state.filter];
    button.lastChild.textContent = count.toLocaleString("en-US");
    button.setAttribute("aria-pressed", isActive);
    button.hidden = !count && !isActive && index > (view.changes.includes("-") ? 0 : 2);
  });
  renderStatus();
  listContent.style.setProperty("--row-count", selection.items.length);
  list.scrollTop = 0;
  const item = state.item ? table.findItem(state.item) : (selection.items[0] ?? -1);
  showItem(item, selection.items.indexOf(item));
}

function renderStatus() {
  const { items, responses } = selection;
  const adjective = FILTERS[state.filter].flag ? `${state.filter} ` : "";
  findPart("status").textContent = `${formatCount(items.length, "item")}, ${formatCount(responses, `${adjective}response`)}`;
  const notice = findPart("limit");
  notice.hidden = table.flags.length === table.total_response_count;
  notice.textContent =
    `The size limit of a page leaves ${table.flags.length.toLocaleString("en-US")} of ` +
    `${formatCount(table.total_response_count, "response")} and ${table.items.length.toLocaleString("en-US")} of ` +
    `${formatCount(table.total_item_count, "item")}, changed items first. The filters count only those.` +
    (view.changes.includes("-") ? "" : ` In all, ${formatCount(view.gained, "item")} gained and ${view.lost.toLocaleString("en-US")} lost.`);
}

/** Show `item`, which is at `newPosition` in the list. Either may be -1. */
function showItem(item, newPosition) {
  position = newPosition;
  if (item < 0) {
    const message = state.item ? `There is no item “${state.item}”.` : "No item matches these filters.";
    detail.replaceChildren(createElement("p", "viewer-empty", message));
  } else {
    renderItem(detail, table, view, item, state, formatFragment({ ...state, item: table.getItemKey(item) }));
    const [top, height] = [position * getRowHeight(), getRowHeight()];
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + height - list.clientHeight);
  }
  renderList();
}

function getRowHeight() {
  return listContent.offsetHeight / selection.items.length || 1;
}

/** Render only the rows that are in sight. */
function renderList() {
  const first = Math.max(0, Math.floor(list.scrollTop / getRowHeight()) - OVERSCAN_ROW_COUNT);
  const count = Math.ceil(list.clientHeight / getRowHeight()) + 2 * OVERSCAN_ROW_COUNT;
  listContent.replaceChildren(...selection.items.slice(first, first + count).map((item, offset) => createListRow(item, first + offset)));
  list.setAttribute("aria-activedescendant", position < 0 ? "" : `items:${position}`);
}

function createListRow(item, rowPosition) {
  const changeName = getChangeName(view, item);
  const symbol = createElement("i", `is-${changeName}`, FILTERS[changeName]?.symbol);
  symbol.setAttribute("aria-label", changeName ?? "");
  const flagSymbols = [FILTERS.regraded, FILTERS.truncated].filter(({ flag }) => selection.itemFlags[item] & flag);
  const row = createElement(
    "div",
    "viewer-row",
    symbol,
    createElement("b", "", table.getItemKey(item)),
    createElement("span", "viewer-means", [...flagSymbols.map(({ symbol }) => symbol), formatMeans(view, item)].join(" ")),
    createElement("span", "viewer-preview", getPreview(item)),
  );
  row.id = `items:${rowPosition}`;
  row.style.setProperty("--position", rowPosition);
  const attributes = { role: "option", "aria-selected": rowPosition === position, "aria-posinset": rowPosition + 1, "aria-setsize": selection.items.length };
  for (const [name, value] of Object.entries(attributes)) row.setAttribute(name, value);
  row.addEventListener("click", () => moveTo(rowPosition));
  return row;
}

/** Return the last paragraph of the prompt of `item` that the next item lacks, without its shared first lines. */
function getPreview(item) {
  const [prompt, otherPrompt] = [item, (item + 1) % table.items.length].map((index) => table.getText("prompt", table.firstRows[index]));
  const paragraph = prompt?.split("\n\n").findLast((text) => !otherPrompt?.includes(text));
  const lines = paragraph?.split("\n");
  const ownText = lines?.slice(Math.max(0, lines.findIndex((line) => !otherPrompt?.includes(line)))).join(" ");
  return (ownText ?? prompt ?? table.getText("response", table.firstRows[item]))?.slice(0, MAX_PREVIEW_LENGTH);
}

function moveTo(newPosition) {
  if (!selection.items.length) return;
  newPosition = Math.max(0, Math.min(newPosition, selection.items.length - 1));
  state.item = table.getItemKey(selection.items[newPosition]);
  showItem(selection.items[newPosition], newPosition);
  history.replaceState(null, "", formatFragment(state));
}

function updateState(changes) {
  applyState({ ...state, item: "", ...changes });
  history.replaceState(null, "", formatFragment(state));
}

/** Open the viewer in the state that the URL names. Return false if the URL names another target. */
function openFragment() {
  const [fragment, ...query] = location.hash.split("?");
  if (fragment !== FRAGMENT) return false;
  const parameters = new URLSearchParams(query.join("?"));
  applyState(Object.fromEntries(Object.entries(DEFAULT_STATE).map(([name, value]) => [name, parameters.get(name) ?? value])));
  root.scrollIntoView();
  list.focus({ preventScroll: true });
  return true;
}

function setExpanded(isExpanded) {
  root.classList.toggle("is-expanded", isExpanded);
  findPart("expand").setAttribute("aria-pressed", isExpanded);
  renderList();
  if (!isExpanded) root.scrollIntoView({ block: "nearest" });
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const { top, bottom } = root.getBoundingClientRect();
  const isActive = root.contains(event.target) || (event.target === document.body && bottom > 0 && top < innerHeight);
  const pageLength = Math.floor(list.clientHeight / getRowHeight());
  const visibleButtons = filterButtons.filter((button) => !button.hidden);
  const cycleFilter = (offset) =>
    visibleButtons.at((visibleButtons.findIndex(({ value }) => value === state.filter) + offset) % visibleButtons.length).click();
  let actions = {
    j: () => moveTo(position + 1),
    k: () => moveTo(position - 1),
    "]": () => cycleFilter(1),
    "[": () => cycleFilter(-1),
    "/": () => controls.q.select(),
    f: () => setExpanded(!root.classList.contains("is-expanded")),
    Escape: () => setExpanded(false),
  };
  if (event.target === controls.q) {
    actions = { Enter: () => list.focus(), Escape: () => list.focus(), ArrowDown: () => list.focus() };
  } else if (event.target === list) {
    actions = {
      ...actions,
      ArrowDown: actions.j,
      ArrowUp: actions.k,
      PageDown: () => moveTo(position + pageLength),
      PageUp: () => moveTo(position - pageLength),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
    };
  }
  if (!isActive || !actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

findPart("filters").prepend(...filterButtons);
controls.view.append(...views.map(({ id, title }) => new Option(title, id)));
controls.view.closest("label").hidden = views.length < 2;
for (const [name, control] of Object.entries(controls)) {
  // Another view may have other tasks and versions.
  control.addEventListener("input", () => updateState({ ...(name === "view" && { task: "", step: "" }), [name]: control.value }));
}
findPart("expand").addEventListener("click", () => setExpanded(!root.classList.contains("is-expanded")));
// The browser focuses the target of a bare `#items`.
root.addEventListener("focus", () => list.focus({ preventScroll: true }));
list.addEventListener("scroll", renderList);
addEventListener("resize", renderList);
addEventListener("keydown", handleKey);
addEventListener("hashchange", openFragment);
// A link to the current fragment fires no hashchange.
addEventListener("click", ({ target }) => target.closest("a")?.getAttribute("href") === location.hash && openFragment());
findPart("panel").hidden = false;
if (!openFragment()) applyState({ ...DEFAULT_STATE });
addEventListener("DOMContentLoaded", () => {
  const { hasMissed } = store;
  store.hasMissed = false;
  if (hasMissed) applyState(state);
  setTimeout(() => store.preloadChunks());
});
