// The table of examples: its filters, search, counts and pages. browser.py makes the data.
const PAGE = 50;
const element = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const fold = (text) => text.toLowerCase().replaceAll("’", "'");
const data = JSON.parse(element("data").textContent);
const table = element("examples");
const { whole, source, target, marksChanges } = table.dataset;
const folded = data.texts.map(([text]) => fold(text));
const rows = data.rows.map(([kind, heading, outcome, isFailure, asWritten, distance, lines]) => {
  const texts = [fold(asWritten ?? ""), ...lines.flatMap((line) => [folded[line[0]], folded[line[1]]])];
  return { kind, heading, outcome, isFailure, asWritten, distance, lines, texts };
});
const filters = data.filters.map(([facet, , options]) => ({
  select: element(facet),
  values: data.kinds[facet],
  options: options.map(([value, label, accepts]) => ({ label, accepts, node: new Option(label, value) })),
}));
const controls = [element("search"), ...filters.map(({ select }) => select)];
let start = 0;

// A run writes contractions out, so "can't" also looks for "can not".
function writtenOut(query) {
  const stems = { ca: "can", wo: "will", sha: "shall" };
  return query.replace("cannot", "can not").replace(/\b([a-z]+)n't/g, (_, stem) => `${stems[stem] ?? stem} not`);
}

// For each kind, whether all of these filters let it through.
function allowed(some) {
  const chosen = some.map(({ select, options, values }) => [options[select.selectedIndex - 1], values]);
  return data.totals.map((_, kind) => chosen.every(([option, values]) => !option || option.accepts.includes(values[kind])));
}

// Each option says how many rows it would show, given the search and the other filters.
function labelOptions(filter, found) {
  const isAllowed = allowed(filters.filter((other) => other !== filter));
  const [here, all] = [new Map(), new Map()];
  const add = (tally, kind, count) => isAllowed[kind] && tally.set(filter.values[kind], (tally.get(filter.values[kind]) ?? 0) + count);
  found.forEach((row) => add(here, row.kind, 1));
  data.totals.forEach((total, kind) => add(all, kind, total));
  for (const { label, accepts, node } of filter.options) {
    const [shown, total] = [here, all].map((tally) => sum(accepts.map((value) => tally.get(value) ?? 0)));
    node.text = `${label} (${number(shown)} of ${number(total)} in the ${whole})`;
  }
}

function status(count, end, isAllowed, query) {
  const total = sum(data.totals.filter((_, kind) => isAllowed[kind]));
  if (!total) return `Nothing in the ${whole} matches these filters.`;
  const held = rows.filter((row) => isAllowed[row.kind]).length;
  const which = query ? " match the search" : held < total ? " are on this page" : "";
  const parts = [`${number(count)} of ${number(total)} in the ${whole}${which}.`];
  if (query && held < total) parts.push(`Only the ${number(held)} on this page were searched.`);
  if (count > PAGE) parts.push(`Showing ${number(start + 1)}–${number(end)}.`);
  return parts.join(" ");
}

function example(row) {
  const [sources, translations] = [source, target].map((language, column) => {
    const sides = row.lines.map((line) => data.texts[line[column]]);
    return compared(sides, language, marksChanges !== undefined, column ? null : row.distance);
  });
  const outcome = Object.assign(make("span", row.outcome), { className: "outcome" });
  const written = row.asWritten ? [" · written as ", make("q", row.asWritten)] : [];
  const heading = Object.assign(make("th", `${row.heading}: `, outcome, ...written), { colSpan: 3 });
  const lines = row.lines.map(([, , reading, isFaulty], i) =>
    Object.assign(make("tr", sources[i], translations[i], make("td", reading)), { className: isFaulty ? "faulty" : "" }),
  );
  return Object.assign(make("tbody", make("tr", heading), ...lines), { className: row.isFailure ? "failure" : "" });
}

function show(first) {
  start = first;
  const query = fold(element("search").value.trim());
  const queries = [query, writtenOut(query)];
  const found = rows.filter((row) => row.texts.some((text) => queries.some((one) => text.includes(one))));
  const isAllowed = allowed(filters);
  const matching = found.filter((row) => isAllowed[row.kind]);
  const end = Math.min(start + PAGE, matching.length);
  table.replaceChildren(table.tHead, ...matching.slice(start, end).map(example));
  filters.forEach((filter) => labelOptions(filter, found));
  controls.forEach((control) => control.parentNode.classList.toggle("unused", !control.value));
  element("shown").textContent = status(matching.length, end, isAllowed, query);
  element("previous").disabled = start === 0;
  element("next").disabled = end === matching.length;
  remember();
}

// The choices are kept in the history, since a browser restores a form without telling its script.
function remember() {
  history.replaceState({ start, choices: Object.fromEntries(controls.map(({ id, value }) => [id, value])) }, "");
}

function choose(choices, first = 0) {
  for (const control of controls) {
    control.value = choices[control.id] ?? "";
    if (control.selectedIndex === -1) control.value = "";
  }
  show(first);
}

// A link within the page makes an entry with no state, and leaves the choices as they are.
function restore() {
  if (history.state) choose(history.state.choices, history.state.start);
  else show(start);
}

for (const { select, options } of filters) select.append(...options.map(({ node }) => node));
for (const link of document.querySelectorAll("[data-filters]")) {
  link.addEventListener("click", () => choose(JSON.parse(link.dataset.filters)));
}
element("filters").addEventListener("input", () => show(0));
element("filters").addEventListener("change", (event) => event.target.id === "search" || show(0));
element("filters").addEventListener("submit", (event) => event.preventDefault());
element("previous").addEventListener("click", () => show(start - PAGE));
element("next").addEventListener("click", () => show(start + PAGE));
element("clear").addEventListener("click", () => choose({}));
for (const event of ["pageshow", "popstate"]) addEventListener(event, restore);
restore();
