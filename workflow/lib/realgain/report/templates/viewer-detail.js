// Render one item. All text enters the page as text nodes, and never as markup.

const INITIAL_RESPONSE_COUNT = 8;
const MAX_QUERY_MARK_COUNT = 200;
const MAX_ANSWER_LABEL_LENGTH = 60;
const MAIN_TEXT_COLUMNS = ["prompt", "reference", "response"];

/** Return an element `tag` with `className` and those of `children`, nodes or strings, that are truthy. */
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function formatCount(count, noun) {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

function formatScore(score) {
  if (score === null) return "–";
  return String(Number(Math.abs(score) < 1 ? score.toPrecision(3) : score.toFixed(2)));
}

/** Return the badge of the filter `name`, which has a symbol and a word besides its colour. */
function createBadge(name) {
  return createElement("span", `viewer-badge is-${name}`, `${FILTERS[name].symbol} ${name}`);
}

/** Return the name of the filter that selects the change of `item` in `view`, if there is one. */
function getChangeName(view, item) {
  return Object.keys(FILTERS).find((name) => FILTERS[name].change === view.changes[item]);
}

function formatMeans(view, item) {
  const means = view.start === view.end ? [view.end_means[item]] : [view.start_means[item], view.end_means[item]];
  return means.map(formatScore).join(" → ");
}

/** Return the range of the last occurrence of `answer` in `text` that is no part of a longer word or number. */
function findAnswerRange(text, answer) {
  answer = answer?.trim();
  if (!answer) return null;
  // A grader normalises 1,000 to 1000.
  const spellings = [answer, answer.replace(/(?<!\.\d*)(?<=\d)(?=(\d{3})+(?!\d))/g, ",")];
  const ranges = spellings.flatMap((spelling) => {
    for (let start = text.lastIndexOf(spelling); start >= 0; start = start ? text.lastIndexOf(spelling, start - 1) : -1) {
      const end = start + spelling.length;
      const continuesLeft = /^\w/.test(spelling) && /(\w|\d[.,])$/.test(text.slice(Math.max(0, start - 2), start));
      const continuesRight = /\w$/.test(spelling) && /^(\w|[.,]\d*[1-9])/.test(text.slice(end, end + 8));
      if (!continuesLeft && !continuesRight) return [{ start, end }];
    }
    return [];
  });
  return ranges.sort((first, second) => second.start - first.start)[0] ?? null;
}

/** Return a block of `text` with a mark on each match of `query` and on each of `answerRanges`. */
function createTextBlock(text, query, answerRanges = []) {
  const matches = query ? [...text.matchAll(compileQuery(query, "g"))].slice(0, MAX_QUERY_MARK_COUNT) : [];
  const ranges = [
    ...answerRanges,
    ...matches.map((match) => ({ start: match.index, end: match.index + match[0].length, className: "is-match" })),
  ];
  const bounds = [...new Set([0, text.length, ...ranges.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  const block = createElement("div", "viewer-text");
  bounds.slice(1).forEach((end, index) => {
    const part = text.slice(bounds[index], end);
    const classNames = ranges.filter((range) => range.start < end && end <= range.end).map((range) => range.className);
    block.append(classNames.length ? createElement("mark", classNames.join(" "), part) : part);
  });
  block.dir = "auto";
  return block;
}

function createField(title, text, query) {
  const className = `viewer-field is-${MAIN_TEXT_COLUMNS.includes(title.toLowerCase()) ? title.toLowerCase() : "other"}`;
  return text !== null && createElement("div", className, createElement("h5", "", title), createTextBlock(text, query));
}

/** Return one line for the outcome of `grader` on `row`, with the answer that it extracted. */
function createGradeLine(table, grader, row, isPrimary) {
  const score = grader.scores[row];
  if (score === null && !isPrimary) return null;
  let [className, outcome] = ["", score === null ? "unscored" : formatScore(score)];
  if (score !== null && grader.isBinary) {
    [className, outcome] = isPassing(grader, score) ? ["is-gained", "✓ pass"] : ["is-lost", "✗ fail"];
  }
  const answer = table.store.getText(grader.answers?.[row]);
  const isShort = answer?.length <= MAX_ANSWER_LABEL_LENGTH;
  return createElement(
    "li",
    isPrimary ? "is-primary" : "",
    createElement("span", `viewer-badge ${className}`, outcome),
    createElement("span", "viewer-grader", grader.name),
    answer && isShort && createElement("span", "viewer-extracted", "extracted ", createElement("code", "", answer)),
    answer && !isShort && createElement("details", "viewer-extracted", createElement("summary", "", "extracted"), createTextBlock(answer)),
  );
}

/** Return the response `row` with its grades, and with those of `fieldNames` that it does not share. */
function createResponse(table, view, row, query, fieldNames, hasSiblings) {
  const primary = table.graders[view.grader_index];
  const graders = [primary, ...table.graders.filter((grader) => grader !== primary)];
  const [text, flags] = [table.getText("response", row), table.flags[row]];
  const answers = graders.map((grader) => table.store.getText(grader.answers?.[row]));
  // Where the view's grader names no answer at all, the first that does takes its place.
  const mainIndex = graders.findIndex((grader) => grader.answers?.some((index) => index >= 0));
  const answerRanges = answers.flatMap((answer, index) => {
    const range = text && findAnswerRange(text, answer);
    const className = (index === mainIndex ? "is-answer" : "is-other-answer") + (answer?.includes("\n") ? " is-long" : "");
    return range ? [{ ...range, className }] : [];
  });
  const labels = Object.entries(table.labels)
    .filter(([name, cells]) => cells[row] && (name === "step" || (hasSiblings && name !== "evaluator")))
    .map(([name, cells]) => `${name} ${cells[row]}`);
  const tags = [
    labels.length && createElement("span", "", labels.join(" · ")),
    flags & REGRADED && createElement("span", "viewer-badge is-regraded", "≠ graders disagree"),
    flags & TRUNCATED && createBadge("truncated"),
    flags & TIMED_OUT && createElement("span", "viewer-badge is-truncated", "timed out"),
  ];
  let placeholder = text === "" ? "The response is empty." : table.texts.response && "This response has no text.";
  if (flags & TEXT_OMITTED) placeholder = "The text is left out by the page's size limit.";
  const otherNames = Object.keys(table.texts).filter((name) => !MAIN_TEXT_COLUMNS.includes(name));
  return createElement(
    "article",
    "viewer-response",
    createElement("ul", "viewer-grades", ...graders.map((grader) => createGradeLine(table, grader, row, grader === primary))),
    tags.some(Boolean) && createElement("p", "viewer-tags", ...tags),
    ...fieldNames.map((name) => createField(name, table.getText(name.toLowerCase(), row), query)),
    text ? createTextBlock(text, query, answerRanges) : placeholder && createElement("p", "viewer-empty", placeholder),
    ...otherNames.map((name) => createField(name, table.getText(name, row), query)),
  );
}

/** Return the column of `version`, with a response for each of `rows` that `createRow` renders. */
function createColumn(view, version, rows, createRow) {
  const role = view.start === view.end ? "" : version === view.start ? "Start" : version === view.end ? "End" : "";
  const name = version.toLowerCase() !== role.toLowerCase() && createElement("span", "", version);
  const count = rows.length > 1 && createElement("span", "", formatCount(rows.length, "response"));
  const column = createElement("div", "viewer-column", createElement("h4", "", role, name, count));
  column.append(...rows.slice(0, INITIAL_RESPONSE_COUNT).map(createRow));
  if (rows.length > INITIAL_RESPONSE_COUNT) {
    const button = createElement("button", "", `Show all ${formatCount(rows.length, "response")}`);
    button.addEventListener("click", () => {
      for (const row of rows.slice(INITIAL_RESPONSE_COUNT)) column.append(createRow(row));
      button.remove();
    });
    column.append(button);
  }
  return column;
}

/** Fill `container` with `item` of `view`, under the filters in `state`. `link` opens the same item. */
function renderItem(container, table, view, item, state, link) {
  const versions = [...new Set([view.start, state.step, view.end].filter((name) => table.versions.includes(name)))];
  const rows = table.listRows(item).filter((row) => versions.includes(table.versions[table.version_indices[row]]));
  // The responses that the filter or the query selected come first.
  const matches = state.q ? table.store.searchTexts(state.q) : [];
  const rankRow = (row) => (table.flags[row] & FILTERS[state.filter].flag ? 2 : 0) + (matches[table.texts.response?.[row]] ?? 0);
  rows.sort((first, second) => rankRow(second) - rankRow(first));

  const [sharedFields, ownFieldNames] = [[], []];
  for (const name of ["Prompt", "Reference"]) {
    const texts = new Set(rows.map((row) => table.getText(name.toLowerCase(), row)).filter((text) => text !== null));
    if (texts.size > 1) ownFieldNames.push(name);
    else sharedFields.push(createField(name, [...texts][0] ?? null, state.q));
  }
  const columns = versions.flatMap((version) => {
    const ownRows = rows.filter((row) => table.versions[table.version_indices[row]] === version);
    const createRow = (row) => createResponse(table, view, row, state.q, ownFieldNames, ownRows.length > 1);
    return ownRows.length ? [createColumn(view, version, ownRows, createRow)] : [];
  });
  const anchor = Object.assign(createElement("a", "viewer-permalink", "Link to this item"), { href: link });
  const changeName = getChangeName(view, item);
  container.replaceChildren(
    createElement(
      "div",
      "viewer-item-heading",
      createElement("h3", "", table.getItemKey(item)),
      changeName && createBadge(changeName),
      createElement("span", "viewer-means", formatMeans(view, item)),
      anchor,
    ),
    ...(sharedFields.some(Boolean) ? [createElement("div", "viewer-fields", ...sharedFields)] : []),
    createElement("div", "viewer-columns", ...columns),
  );
  if (!table.textColumns.length) container.append(createElement("p", "viewer-empty", "These data have scores and no text."));
  scrollToMarks(container);
}

/** Scroll each long text in `container` to its mark; or else a prompt or a reference to its end. */
function scrollToMarks(container) {
  container.scrollTop = 0;
  for (const block of container.querySelectorAll(":not(details) > .viewer-text")) {
    block.parentElement.classList.toggle("is-overflowing", block.scrollHeight > block.clientHeight);
    const mark = block.querySelector(".is-match") ?? block.querySelector(".is-answer");
    if (mark) block.scrollTop = mark.offsetTop - block.clientHeight / 2;
    else if (block.matches(":is(.is-prompt, .is-reference) > *")) block.scrollTop = block.scrollHeight;
  }
}
