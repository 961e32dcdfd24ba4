// Putting the state on the screen. Only HTML that the server has cleaned is ever set as HTML.

const $ = (id) => document.getElementById(id);
const TOAST_MS = 6000;
const FIGURE_PX = 560;
const SMALLEST_SCALE = 0.35;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const keyCap = (key) => element("kbd", {}, key);

function toast(text, tone = "") {
  Object.assign($("toast"), { textContent: text, title: text, className: tone });
  clearTimeout(toast.timer);
  if (!tone) toast.timer = setTimeout(() => ($("toast").textContent = ""), TOAST_MS);
}

function drawMenus() {
  const options = state.questions.map(({ key, title, left, flagged, is_automatic }) => {
    const notes = [is_automatic && "automatic", left && `${left} left`, flagged && `⚑ ${flagged}`];
    return new Option([title, ...notes.filter(Boolean)].join(" · "), key);
  });
  $("questions").replaceChildren(...options);
  $("questions").value = state.question?.key;
  $("labs").replaceChildren(...setup.labs.map((lab) => new Option(lab, lab)));
  $("labs").value = state.lab;
}

function drawQuestion() {
  const { question } = state;
  document.querySelector("main").hidden = false;
  $("title").textContent = question.title;
  $("prompt").innerHTML = question.prompt;
  $("model-answer").innerHTML = question.model_answer;
  $("model").hidden = !question.model_answer;
  $("comment").disabled = !question.takes_comments;
  drawExhibit();
}

async function drawExhibit() {
  const { lab, question } = state;
  const pane = $("exhibit").firstElementChild;
  pane.replaceChildren(element("p", { className: "quiet" }, "Running the model solution…"));
  $("exhibit").hidden = false;
  const reply = await store.ask("exhibit", { lab, item: question.key }).catch((error) => error);
  if (question !== state.question) return;
  if (reply instanceof Error) return pane.replaceChildren(`No table or figure: ${reply.message}`);
  pane.replaceChildren(...reply.html.map((innerHTML) => element("div", { innerHTML })));
  $("exhibit").hidden = reply.html.length === 0;
  await Promise.allSettled([...pane.querySelectorAll("img")].map((picture) => picture.decode()));
  fitExhibit();
}

/** Shrink it until it fits, figures first. If it cannot, show the end, nearest to the question. */
function fitExhibit() {
  const frame = $("exhibit");
  const fits = () => frame.scrollHeight <= frame.clientHeight && frame.scrollWidth <= frame.clientWidth;
  for (let scale = 1; scale >= SMALLEST_SCALE; scale -= 0.02) {
    const zoom = Math.min(1, scale + 0.25);
    frame.firstElementChild.style = `zoom: ${zoom}; --figure: ${(FIGURE_PX * scale) / zoom}px`;
    if (fits()) break;
  }
  frame.scrollTop = frame.scrollHeight;
}

function drawPile() {
  const { pile } = state;
  document.activeElement.blur();
  document.querySelector("article").classList.toggle("empty", !pile);
  $("before").hidden = $("now-label").hidden = !pile?.earlier;
  if (!pile) {
    $("answer").textContent = "There is no graded answer to this question. Run `course grade`.";
    return drawStatus();
  }
  $("earlier").innerHTML = pile.earlier?.html || "<p class='quiet'>Nothing in its own cell.</p>";
  $("answer").innerHTML = pile.html || "<p class='quiet'>No answer.</p>";
  $("now").scrollTop = $("before").scrollTop = 0;
  if (pile.earlier) highlightChanges($("earlier"), $("answer"));
  if (pile.needs_notebook) drawNotebook(pile);
  drawMark();
  $("now").classList.remove("long");
  $("now").classList.toggle("long", $("now").scrollHeight > $("now").clientHeight);
}

/** Shade the words that only one of the two has. */
function highlightChanges(...panes) {
  const wordsIn = (text) => [...text.matchAll(/[\p{L}\p{N}]+(?:[.,]\d+)?/gu)];
  const ranges = panes.flatMap((pane, position) => {
    const others = new Set(wordsIn(panes[1 - position].textContent).map(String));
    const walker = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
    const found = [];
    for (let node; (node = walker.nextNode()); ) {
      for (const word of wordsIn(node.data).filter(([word]) => !others.has(word))) {
        const [startOffset, endOffset] = [word.index, word.index + word[0].length];
        found.push(new StaticRange({ startContainer: node, endContainer: node, startOffset, endOffset }));
      }
    }
    return found;
  });
  CSS.highlights?.set("changed", new Highlight(...ranges.slice(0, 5000)));
}

async function fetchNotebook(pile) {
  const [member] = pile.members;
  const request = { lab: state.lab, item: state.question.key, id: member.id };
  member.notebook ??= await store.ask("notebook", request);
  return member.notebook.html;
}

async function drawNotebook(pile) {
  $("answer").textContent = "Opening the notebook…";
  const html = await fetchNotebook(pile).catch((error) => error);
  if (pile !== state.pile) return;
  if (html instanceof Error) return $("answer").replaceChildren(html.message);
  $("answer").innerHTML = html;
  $("answer").querySelector(".here")?.scrollIntoView();
}

function drawMark() {
  const { question, pile } = state;
  const mark = shownMark();
  $("rubric").replaceChildren(...question.rubric.map((line, at) => rubricRow(line, at, mark)));
  const best = bestPoints(question);
  $("sum").hidden = question.rubric.length === 0 || best === question.out_of;
  const effect = best < question.out_of ? "full points need a typed score (S)" : `scores stop at ${question.out_of}`;
  $("sum").textContent = `The lines add up to ${best}, but it is out of ${question.out_of}: ${effect}.`;
  const fields = { score: mark.score, extra: mark.extra_credit, comment: mark.comment };
  for (const [id, value] of Object.entries(fields)) {
    if ($(id) === document.activeElement) continue;
    $(id).value = value ?? "";
    $(id).setCustomValidity("");
  }
  $("score").placeholder = pointsOf(question, pile, { ...mark, score: null }) ?? "";
  $("flag").ariaPressed = mark.is_flagged;
  $("total").value = describe(question, pile, mark);
  const isReview = !pile.draft && !needsMarker(question, pile);
  $("save").firstChild.data = isReview ? "Next " : pile.waits ? "Confirm " : "Save ";
  $("notices").replaceChildren(...notices().map((text) => element("p", {}, text)));
  drawReusable();
  drawStanding();
  drawStatus();
}

function rubricRow(line, position, mark) {
  const row = element(
    "button",
    { role: "checkbox", ariaChecked: isTicked(mark, line), onclick: () => toggleLine(position) },
    keyCap(position < 9 ? position + 1 : " "),
    element("b", {}, `${line.points < 0 ? "−" : "+"}${Math.abs(line.points)}`),
    element("span", { innerHTML: line.html }),
  );
  row.classList.toggle("deduction", line.points < 0);
  row.classList.toggle("missed", mark.ticks.length > 0 && !isTicked(mark, line));
  row.classList.toggle("new", state.pile.new_lines.includes(line.id));
  return row;
}

function notices() {
  const { question, pile } = state;
  const lines = (mark) => question.rubric.flatMap((l, at) => (isTicked(mark, l) ? [at + 1] : []));
  const all = pile.opinions.map(({ marker, mark }) => {
    const ticked = mark.ticks.length ? ` (lines: ${lines(mark).join(", ") || "none"})` : "";
    return `${marker} gave ${describe(question, pile, mark)}${ticked}. ${mark.comment}`;
  });
  if (pile.draft?.why) {
    const standing = pile.mark.comment ? ` The saved comment is: ${pile.mark.comment}` : "";
    all.push(`Your mark was not saved: ${pile.draft.why}. Enter gives it, Esc drops it.${standing}`);
  }
  if (pile.earlier) {
    const { out_of, automatic } = pile.earlier;
    const score = automatic === null ? "" : ` It scored ${automatic} automatically then.`;
    const worth = out_of === question.out_of ? "" : ` It was worth ${out_of} then.`;
    const back = automatic === null ? "" : " Delete and Enter give today's automatic score.";
    const changed = "The work or its question has changed since this was marked.";
    all.push(`${changed}${worth}${score} Confirm or change the mark.${back}`);
  }
  if (pile.new_lines.length) all.push("The rubric has a new line. Tick it if it applies.");
  if (markedTwin()) all.push("An identical answer has this mark. Enter gives it here too.");
  return all;
}

function drawStanding() {
  const { question, pile } = state;
  const place = `Answer ${question.piles.indexOf(pile) + 1} of ${question.piles.length}`;
  const size = pile.members.length > 1 && `the same from ${pile.members.length} students (U parts them)`;
  const names = state.showsNames && pile.members.map(({ name }) => name).join(", ");
  $("who").textContent = $("who").title = [place, size, names].filter(Boolean).join(" · ");
  let standing = pile.automatic === null ? "Not marked" : `Automatic: ${pile.automatic}`;
  if (hasPoints(pile.mark) || pile.mark.extra_credit) {
    const marked = `${describe(question, pile, pile.mark)}${pile.marker && ` by ${pile.marker}`}`;
    standing = `${pile.automatic === null ? "" : `${standing} · `}Marked ${marked}`;
  }
  $("standing").textContent = standing + (pile.draft ? " · Enter saves your change" : "");
}

function drawStatus() {
  const { question } = state;
  if (question) {
    Object.assign(state.questions.find(({ key }) => key === question.key), tally(question));
    const all = question.piles.flatMap(idsOf).length;
    const done = question.piles.filter((pile) => !needsMarker(question, pile)).flatMap(idsOf).length;
    Object.assign($("progress"), { max: all || 1, value: done });
    $("count").textContent = `${done} of ${all} marked`;
    if (!document.activeElement.matches("select")) drawMenus();
  }
  const unsent = setup.share ? store.unsent : store.outbox.length;
  const elsewhere = otherDrafts();
  const drafts = elsewhere.length ? ` · ${counted(elsewhere.length, "draft")} (G)` : "";
  const sending = setup.share ? `${counted(unsent, "mark")} to send back` : "Saving…";
  const saved = shelf.all("draft").some(({ why }) => why) ? "Not all saved" : "All saved";
  const atRest = setup.share ? "Kept in this browser" : saved;
  $("status").textContent = (unsent ? sending : atRest) + drafts;

  const refused = elsewhere.filter(({ why }) => why);
  if (store.failure) {
    const kept = `${counted(unsent, "mark")} not saved yet, but kept in this browser.`;
    trouble(`${kept} ${store.failure} Trying again…`);
  } else if (refused.length) {
    trouble(`${counted(refused.length, "mark")} not saved: ${refused[0].why}. G goes there.`);
  } else {
    trouble("");
  }
}

function trouble(text) {
  Object.assign($("trouble"), { textContent: text, hidden: !text });
}
