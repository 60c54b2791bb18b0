// Sorts all of the page's text into visible words, hidden texts, and texts that an outline is allowed to show.
import { canvasText } from "./canvas-text.js";
import { ancestors, canSee, isHidden } from "./sight.js";

const LABELS = ["aria-label", "aria-valuetext", "title", "alt", "placeholder", "data-placeholder"];
const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=password], [type=hidden])";

function* nodes(root) {
  for (const node of root.childNodes) {
    if (node.matches?.("script, style")) continue;
    yield node;
    if (node.shadowRoot) yield* nodes(node.shadowRoot);
    if (!node.matches?.("textarea, select, canvas")) yield* nodes(node);
  }
}

function describe(chain) {
  const [{ localName, classList }] = chain;
  const note = chain.some((element) => element.ariaHidden === "true") ? " (aria-hidden)" : "";
  return `<${[localName, ...classList].slice(0, 2).join(".")}>${note}`;
}

/** What an element shows that is in no text node. */
function ownTexts(element) {
  if (element.matches(TEXT_FIELDS)) return [element.value || element.placeholder];
  if (element.matches("select")) return [...element.selectedOptions].map((option) => option.label);
  return element.matches("canvas") ? canvasText(element) : [];
}

function labels(element) {
  const ids = ["aria-labelledby", "aria-describedby"].flatMap((name) => element.getAttribute(name)?.split(" ") ?? []);
  const referred = ids.map((id) => element.getRootNode().getElementById(id)?.textContent);
  return [...LABELS.map((name) => element.getAttribute(name)), ...referred].filter(Boolean);
}

function* placedWords(node) {
  const range = new Range();
  for (const { 0: text, index } of node.data.matchAll(/[\p{L}\p{N}\p{M}_\u00ad]+/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + text.length);
    const rect = [...range.getClientRects()].find(({ width }) => width > 0);
    if (rect) yield [text, rect];
  }
}

/** Gives each piece of a word that markup splits, as in un<b>usual</b>, the whole word. */
function joinPieces(visible) {
  const runs = [];
  for (const piece of visible) {
    const [x, y, width] = runs.at(-1)?.at(-1).rect ?? [];
    if (Math.abs(x + width - piece.rect[0]) < 1 && Math.abs(y - piece.rect[1]) < 4) runs.at(-1).push(piece);
    else runs.push([piece]);
  }
  for (const run of runs.filter(({ length }) => length > 1)) {
    for (const piece of run) piece.whole = run.map(({ text }) => text).join("");
  }
}

/** The word in its element's label that a word is short for, as "Sunday" is for "Sun". */
function spelledOut(word, [element]) {
  return element.ariaLabel?.split(" ").find((own) => own !== word && own.startsWith(word));
}

export function survey() {
  const [visible, hidden, allowed] = [[], {}, []];
  for (const node of nodes(document.body)) {
    if (!(node instanceof Text || node instanceof Element)) continue;
    const chain = ancestors(node);
    const texts = node instanceof Text ? [node.data] : ownTexts(node);
    if (isHidden(chain)) {
      for (const text of texts) hidden[text] = describe(chain);
      continue;
    }
    allowed.push(...texts, ...(node instanceof Text ? [] : labels(node)));
    const placed = node instanceof Text ? placedWords(node) : texts.map((text) => [text, node.getBoundingClientRect()]);
    for (const [text, rect] of placed) {
      const { x, y, width, height } = rect;
      if (!canSee(rect, chain)) continue;
      visible.push({ text, rect: [x, y, width, height], source: describe(chain), whole: spelledOut(text, chain) });
    }
  }
  joinPieces(visible);
  return { visible, hidden, allowed, viewport: [innerWidth, innerHeight] };
}
