// Comments that are written once and used again, a paragraph at a time.

const REUSE_KEYS = "qwerty";

const paragraphs = (text) => text.split(/\n\s*\n/).map((part) => part.trim()).filter(Boolean);

/** Each paragraph that has been used on this question, the most used first. */
function usedComments() {
  const uses = new Map();
  for (const text of state.question.piles.flatMap((pile) => paragraphs(pile.mark.comment))) {
    uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  return [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
}

const reusableKey = () => `comments ${state.lab} ${state.question.key}`;

/** The keys as this browser last had them. Any that are free go to the most used comments. */
function restoreReusable() {
  const comments = new Set([...(shelf.get(reusableKey()) ?? []), ...usedComments()]);
  state.reusable = [...comments].slice(0, REUSE_KEYS.length);
  shelf.set(reusableKey(), state.reusable);
}

/** A comment keeps its key. When all are taken, a new one gets that of the least used. */
function offerForReuse(comment) {
  const { reusable } = state;
  for (const text of paragraphs(comment).filter((text) => !reusable.includes(text))) {
    if (reusable.length < REUSE_KEYS.length) {
      reusable.push(text);
    } else {
      const inUse = usedComments().filter((used) => reusable.includes(used));
      const leastUsed = reusable.find((old) => !inUse.includes(old)) ?? inUse.at(-1);
      reusable[reusable.indexOf(leastUsed)] = text;
    }
  }
  shelf.set(reusableKey(), reusable);
}

function toggleComment(text) {
  if (!text || !state.question.takes_comments) return;
  const parts = paragraphs(shownMark().comment);
  const kept = parts.filter((part) => part !== text);
  edit({ comment: (kept.length < parts.length ? kept : [...parts, text]).join("\n\n") });
}

/** What is typed after a reused comment is a paragraph of its own, and so gets its own key. */
function writeComment() {
  const box = $("comment");
  if (state.reusable.includes(paragraphs(box.value).at(-1))) box.value = `${box.value.trim()}\n\n`;
  box.focus();
  box.scrollTop = box.scrollHeight;
}

/** The comments that have keys, or while one is typed, the earlier ones that it could become. */
function drawReusable() {
  const used = paragraphs(shownMark().comment);
  const offers = completions();
  const rows = offers.length ? offers.slice(0, 1) : state.reusable;
  const buttons = rows.map((text, at) => {
    const onclick = () => (offers.length ? complete() : toggleComment(text));
    const key = keyCap(offers.length ? "Tab" : REUSE_KEYS[at].toUpperCase());
    const properties = { title: text, ariaPressed: used.includes(text), onclick };
    return element("button", properties, key, element("span", {}, text));
  });
  const hint = element("p", { className: "quiet" }, "Each comment that you write gets a key here.");
  $("reusable").replaceChildren(...(buttons.length ? buttons : [hint]));
}

function completions() {
  const typed = paragraphs($("comment").value).at(-1)?.toLowerCase() ?? "";
  if (document.activeElement !== $("comment") || typed.length < 3) return [];
  const fits = (text) => text.length > typed.length && text.toLowerCase().includes(typed);
  return usedComments().filter(fits);
}

function complete() {
  $("comment").value = [...paragraphs($("comment").value).slice(0, -1), completions()[0]].join("\n\n");
  edit({ comment: $("comment").value });
}
