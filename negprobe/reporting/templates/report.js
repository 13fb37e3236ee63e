"use strict";
const PAGE = 50;
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const folded = data.texts.map(([text]) => text.toLowerCase());
const rows = data.rows.map((cells) => {
  const row = Object.fromEntries(data.columns.map((name, place) => [name, cells[place]]));
  return Object.assign(row, { outcome: outcomeOf(row), untouched: untouchedOf(row) });
});
const FILTERS = ["perturbation", "outcome", "untouched", "distance", "npi"];
let matching = rows;
let start = 0;

function outcomeOf(row) {
  if (row.status !== "ok") return "not judged";
  if (row.negated !== row.original_negated) return row.negated ? "negation gained" : "negation lost";
  if (row.fewer_cues) return "fewer negations, still negated";
  return row.affected ? "reworded, same polarity" : "same translation";
}

function untouchedOf(row) {
  if (row.original_dropped) return "original's negation dropped";
  return row.original_invented ? "negation invented in the original" : null;
}

// Words where the script has spaces, and otherwise single characters.
function tokens(text) {
  return text.match(/[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{M}\p{N}]+|[^]/gu) || [];
}

// For each side, whether each token lies outside a longest common subsequence.
function changes(a, b) {
  if (a.length * b.length > 1e6) return [a.map(() => false), b.map(() => false)];
  const worth = (token) => (token === " " ? 1 : 10);
  const best = Array.from({ length: a.length + 1 }, () => new Uint32Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const kept = a[i] === b[j] ? best[i + 1][j + 1] + worth(a[i]) : 0;
      best[i][j] = Math.max(kept, best[i + 1][j], best[i][j + 1]);
    }
  }
  const changed = [a.map(() => true), b.map(() => true)];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) changed[0][i++] = changed[1][j++] = false;
    else if (best[i + 1][j] >= best[i][j + 1]) i++;
    else j++;
  }
  return changed;
}

function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

// Cues are given in code points. Text only ever enters the page as text nodes.
function marked(words, changed, cues, tag, language) {
  const stretches = [];
  let place = 0;
  words.forEach((word, index) => {
    for (const character of word) {
      const isCue = cues.some(([from, to]) => from <= place && place < to);
      const last = stretches.at(-1);
      if (last && last.isCue === isCue && last.isChanged === changed[index]) last.text += character;
      else stretches.push({ text: character, isCue, isChanged: changed[index] });
      place++;
    }
  });
  const cell = make("td", ...stretches.map(({ text, isCue, isChanged }) => {
    const inner = isCue ? make("mark", text) : text;
    return isChanged && text.trim() ? make(tag, inner) : inner;
  }));
  cell.lang = language;
  return cell;
}

function compared(first, second, language) {
  const sides = [data.texts[first], data.texts[second]];
  const words = sides.map(([text]) => tokens(text));
  const changed = changes(...words);
  return sides.map(([, cues], i) => marked(words[i], changed[i], cues, ["del", "ins"][i], language));
}

function lines(row) {
  const sources = compared(row.original, row.source, data.languages[0]);
  const translations = compared(row.original_translation, row.translation, data.languages[1]);
  const polarity = (negated) => (negated === null ? row.status : negated ? "negated" : "affirmative");
  const moved = row.distance === null ? "" : (row.distance > 0 ? " +" : " ") + row.distance;
  const above = make("tr", make("td", "sentence " + row.sentence_id), sources[0], translations[0]);
  const below = make("tr", make("td", row.perturbation + moved), sources[1], translations[1]);
  above.append(make("td", polarity(row.original_negated)));
  below.append(make("td", polarity(row.negated)));
  above.className = "original";
  return [above, below];
}

function show(first) {
  start = first;
  const end = Math.min(start + PAGE, matching.length);
  element("examples").tBodies[0].replaceChildren(...matching.slice(start, end).flatMap(lines));
  const [from, to, all] = [start + 1, end, matching.length].map((n) => n.toLocaleString("en"));
  element("shown").textContent = matching.length ? `${from}–${to} of ${all}` : "No row matches";
  element("previous").disabled = start === 0;
  element("next").disabled = end === matching.length;
}

function filter() {
  const query = element("search").value.trim().toLowerCase().replaceAll("’", "'");
  const found = folded.map((text) => text.replaceAll("’", "'").includes(query));
  const chosen = FILTERS.map((name) => [name, element(name).value]).filter(([, value]) => value);
  matching = rows.filter(
    (row) =>
      (found[row.original] || found[row.source] || found[row.original_translation] || found[row.translation]) &&
      chosen.every(([name, value]) => String(row[name]) === value),
  );
  show(0);
}

for (const name of FILTERS) {
  const values = [...new Set(rows.map((row) => row[name]))].filter((value) => value !== null);
  values.sort((a, b) => (a < b ? -1 : 1));
  element(name).append(...values.map((value) => new Option(value, value)));
  element(name).hidden = !values.length;
}
element("filters").addEventListener("input", filter);
element("filters").addEventListener("change", (event) => event.target.id === "search" || filter());
element("previous").addEventListener("click", () => show(start - PAGE));
element("next").addEventListener("click", () => show(start + PAGE));
filter();
