// Two sentences as table cells, with their cues and the differences between them marked.
"use strict";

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

// For each side, whether each token is part of the word that moved; or null if more happened.
// Swapping two neighbours could be a move of either, so the distance's sign says which it was.
function move(a, b, distance) {
  const sides = [a, b].map((words) => [...words.keys()].filter((place) => words[place].trim()));
  const [before, after] = sides;
  if (before.length !== after.length) return null;
  for (const end of [0, -1]) {
    while (before.length && a[before.at(end)] === b[after.at(end)]) sides.forEach((side) => side.splice(end, 1));
  }
  const count = before.length;
  for (let size = 1; size < count; size++) {
    const shift = distance > 0 ? size : count - size;
    if (after.every((place, i) => b[place] === a[before[(i + shift) % count]])) {
      const moved = distance > 0 ? [before.slice(0, size), after.slice(-size)] : [before.slice(-size), after.slice(0, size)];
      return [a, b].map((words, side) => words.map((_, place) => moved[side].includes(place)));
    }
  }
  return null;
}

function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

// Cues and the clause are given in code points. A clause is marked in place of the changes.
// Text only ever enters the page as text nodes.
function marked(words, changed, cues, clause, tag, language) {
  const stretches = [];
  let place = 0;
  words.forEach((word, index) => {
    for (const character of word) {
      const isCue = cues.some(([from, to]) => from <= place && place < to);
      const isMarked = clause ? clause[0] <= place && place < clause[1] : changed[index];
      const last = stretches.at(-1);
      if (last && last.isCue === isCue && last.isMarked === isMarked) last.text += character;
      else stretches.push({ text: character, isCue, isMarked });
      place++;
    }
  });
  const cell = make("td", ...stretches.map(({ text, isCue, isMarked }) => {
    const inner = isCue ? make("mark", text) : text;
    return isMarked && (clause || text.trim()) ? make(tag, inner) : inner;
  }));
  cell.lang = language;
  cell.dir = "auto";
  return cell;
}

// `sides` are texts with their cues, and in an audit their clause. `distance` is null unless a word was moved.
function compared(sides, language, marksChanges, distance = null) {
  const words = sides.map(([text]) => tokens(text));
  const changed = marksChanges
    ? (distance && move(...words, distance)) || changes(...words)
    : words.map((side) => side.map(() => false));
  return sides.map(([, cues, clause], i) => marked(words[i], changed[i], cues, clause, clause ? "u" : ["del", "ins"][i], language));
}
