// The viewer's data and queries, with no rendering. realgain/viewer_data.py defines the JSON.

const TRUNCATED = 1;
const TIMED_OUT = 2;
const TEXT_OMITTED = 4;
// The remaining flags are computed here. The last two are only ever an item's.
const REGRADED = 8;
const IN_SCOPE = 16;
const MATCHES_QUERY = 32;
const SCORE_TOLERANCE = 1e-9;

// By name, the change that an item must have, or the flag that one of its responses must have.
const FILTERS = {
  all: { label: "All" },
  gained: { label: "Gained", change: "g", symbol: "▲" },
  lost: { label: "Lost", change: "l", symbol: "▼" },
  unchanged: { label: "Unchanged", change: "=", symbol: "=" },
  unpaired: { label: "Unpaired", change: "u", symbol: "○" },
  regraded: { label: "Regraded", flag: REGRADED, symbol: "≠" },
  truncated: { label: "Truncated", flag: TRUNCATED, symbol: "…" },
};

/** The page's distinct texts, which are parsed a chunk at a time. Later chunks may still be loading. */
class TextStore {
  // Whether a text was requested before it had loaded.
  hasMissed = false;
  #elements;
  #chunkCount;
  #chunks = [];
  #lengths;
  #chunkLength;
  #lastSearch = { query: "" };

  /** `elements` is a live collection of the chunks, which hold `textCount` texts, `chunkLength` in each. */
  constructor(elements, textCount, chunkLength) {
    this.#elements = elements;
    this.#chunkCount = Math.ceil(textCount / chunkLength);
    this.#chunkLength = chunkLength;
    this.#lengths = new Int32Array(textCount);
  }

  #getChunk(number) {
    if (this.#chunks[number]) return this.#chunks[number];
    // A line break follows each chunk's end tag.
    if (!this.#elements[number]?.nextSibling) {
      this.hasMissed = true;
      return [];
    }
    const chunk = JSON.parse(this.#elements[number].textContent);
    this.#lengths.set(chunk.map((text) => text.length), number * this.#chunkLength);
    return (this.#chunks[number] = chunk);
  }

  /** Return the length of each text, by index. */
  getLengths() {
    for (let number = 0; number < this.#chunkCount; number++) this.#getChunk(number);
    return this.#lengths;
  }

  /** Return the text at `index`, or null if `index` is negative or undefined. */
  getText(index) {
    if (!(index >= 0)) return null;
    return this.#getChunk(Math.floor(index / this.#chunkLength))[index % this.#chunkLength] ?? "Loading…";
  }

  /** Parse one chunk per task from `number` on, so that the first search does not wait for all of them. */
  preloadChunks(number = 0) {
    if (number >= this.#chunkCount) return;
    this.#getChunk(number);
    setTimeout(() => this.preloadChunks(number + 1));
  }

  /** Return, by index, 1 if the text contains `query`. */
  searchTexts(query) {
    if (query === this.#lastSearch.query) return this.#lastSearch.matches;
    // A text that lacks a prefix of the query lacks the query.
    const candidates = query.startsWith(this.#lastSearch.query) ? this.#lastSearch.matches : undefined;
    const pattern = compileQuery(query);
    const matches = new Uint8Array(this.#chunkCount * this.#chunkLength);
    for (let number = 0, index = 0; number < this.#chunkCount; number++) {
      for (const text of this.#getChunk(number)) {
        matches[index] = candidates?.[index] !== 0 && pattern.test(text);
        index++;
      }
    }
    if (!this.hasMissed) this.#lastSearch = { query, matches };
    return matches;
  }
}

/** Return a pattern for the literal text `query` in any letter case, with any further `flags`. */
function compileQuery(query, flags = "") {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), `i${flags}`);
}

/** A ResponseTable of the JSON, with its queries. A row is a response's index, and an item is an item's. */
class ResponseTable {
  constructor(data, store) {
    Object.assign(this, data);
    this.store = store;
    this.textColumns = [...Object.values(this.texts), ...this.graders.flatMap(({ answers }) => answers ? [answers] : [])];
    // Each item's rows, as a linked list.
    this.firstRows = new Int32Array(this.items.length).fill(-1);
    this.nextRows = new Int32Array(this.flags.length);
    for (let row = this.flags.length - 1; row >= 0; row--) {
      this.nextRows[row] = this.firstRows[this.item_indices[row]];
      this.firstRows[this.item_indices[row]] = row;
    }
    this.graders.forEach(describeScale);
    if (this.graders.length > 1 && this.disagreement !== "none") this.#flagDisagreements();
  }

  #flagDisagreements() {
    for (let row = 0; row < this.flags.length; row++) {
      let first = null;
      for (const grader of this.graders) {
        if (grader.scores[row] === null) continue;
        const value = this.disagreement === "difference" ? grader.scores[row] : +isPassing(grader, grader.scores[row]);
        first ??= value;
        if (Math.abs(value - first) > SCORE_TOLERANCE) this.flags[row] |= REGRADED;
      }
    }
  }

  /** Return the rows of `item`. */
  listRows(item) {
    const rows = [];
    for (let row = this.firstRows[item]; row >= 0; row = this.nextRows[row]) rows.push(row);
    return rows;
  }

  /** Return the text of `row` in the column `name`, or null. */
  getText(name, row) {
    return this.store.getText(this.texts[name]?.[row]);
  }

  /** Return the id of `item` in a link. Ids are unique only within a task. */
  getItemKey(item) {
    return this.tasks[item] ? `${this.tasks[item]}/${this.items[item]}` : this.items[item];
  }

  /** Return the item with the key or id `key`, or -1. */
  findItem(key) {
    const item = this.items.findIndex((_, index) => this.getItemKey(index) === key);
    return item >= 0 ? item : this.items.indexOf(key);
  }

  /** Return the version that `step` names. A training step's number names the window that holds it. */
  resolveStep(step) {
    if (this.versions.includes(step)) return step;
    return this.versions[this.version_indices[this.labels.step?.indexOf(step)]] ?? step;
  }

  /**
   * Return the `items` of `view` that `state` selects, in its order; the number of `responses` that the
   * filter selects among them; and the `counts` of items that each filter would select.
   */
  selectItems(view, state) {
    const isInScope = this.versions.map((name) => state.step ? name === state.step : name === view.start || name === view.end);
    const itemFlags = this.#collectItemFlags(isInScope, state.q);
    const pattern = state.q ? compileQuery(state.q) : null;
    const filters = Object.values(FILTERS);
    const activeFilter = FILTERS[state.filter];
    const counts = filters.map(() => 0);
    const isSelected = new Uint8Array(this.items.length);
    const items = [];
    for (let item = 0; item < this.items.length; item++) {
      const flags = itemFlags[item];
      if (!flags || (state.task && this.tasks[item] !== state.task)) continue;
      if (pattern && !(flags & MATCHES_QUERY) && !pattern.test(this.getItemKey(item))) continue;
      for (let index = 0; index < filters.length; index++) {
        const filter = filters[index];
        if (filter.change ? view.changes[item] !== filter.change : !(flags & (filter.flag ?? IN_SCOPE))) continue;
        counts[index]++;
        if (filter === activeFilter) isSelected[item] = 1;
      }
      if (isSelected[item]) items.push(item);
    }
    let responses = 0;
    for (let row = 0; row < this.flags.length; row++) {
      if (!isSelected[this.item_indices[row]] || !isInScope[this.version_indices[row]]) continue;
      if (!activeFilter.flag || this.flags[row] & activeFilter.flag) responses++;
    }
    return { items: this.#sortItems(items, view, state.sort, isInScope, itemFlags), responses, counts, itemFlags };
  }

  /** Return, by item, the union of the flags of its responses in the versions `isInScope`, or 0 if it has none. */
  #collectItemFlags(isInScope, query) {
    const itemFlags = new Uint8Array(this.items.length);
    const matches = query ? this.store.searchTexts(query) : null;
    for (let row = 0; row < this.flags.length; row++) {
      if (!isInScope[this.version_indices[row]]) continue;
      const isMatch = matches && this.textColumns.some((column) => column[row] >= 0 && matches[column[row]]);
      itemFlags[this.item_indices[row]] |= this.flags[row] | IN_SCOPE | (isMatch ? MATCHES_QUERY : 0);
    }
    return itemFlags;
  }

  /** Return, by item, the length of its longest response in the versions `isInScope`. */
  #computeMaxLengths(isInScope) {
    const [textLengths, responses] = [this.store.getLengths(), this.texts.response ?? []];
    const lengths = new Int32Array(this.items.length);
    for (let row = 0; row < responses.length; row++) {
      if (responses[row] < 0 || !isInScope[this.version_indices[row]]) continue;
      const item = this.item_indices[row];
      lengths[item] = Math.max(lengths[item], textLengths[responses[row]]);
    }
    return lengths;
  }

  #sortItems(items, view, order, isInScope, itemFlags) {
    const sign = this.graders[view.grader_index].lower_is_better ? -1 : 1;
    const getGain = (item, missing) =>
      view.start_means[item] === null || view.end_means[item] === null
        ? missing
        : sign * (view.end_means[item] - view.start_means[item]);
    const lengths = order === "length" && this.#computeMaxLengths(isInScope);
    const computeKey = {
      changed: (item) => 2 * ({ g: 0, l: 1 }[view.changes[item]] ?? 2) + (itemFlags[item] & TEXT_OMITTED ? 1 : 0),
      input: (item) => item,
      gain: (item) => -getGain(item, -Number.MAX_VALUE),
      loss: (item) => getGain(item, Number.MAX_VALUE),
      length: (item) => -lengths[item],
    }[order];
    const keys = new Float64Array(this.items.length);
    for (const item of items) keys[item] = computeKey(item);
    return items.sort((first, second) => keys[first] - keys[second]);
  }
}

/** Set on `grader` whether its scores are all 0 or 1, and a default `threshold`: the middle of its scale. */
function describeScale(grader) {
  let [low, high] = [Infinity, -Infinity];
  grader.isBinary = true;
  for (const score of grader.scores) {
    if (score === null) continue;
    low = Math.min(low, score);
    high = Math.max(high, score);
    grader.isBinary &&= score === 0 || score === 1;
  }
  grader.threshold ??= low >= 0 && high <= 1 ? 0.5 : (low + high) / 2;
}

/** Whether `score` reaches the threshold of `grader`. */
function isPassing(grader, score) {
  return grader.lower_is_better ? score <= grader.threshold : score >= grader.threshold;
}
