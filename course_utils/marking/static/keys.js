// The keyboard, and starting up.

const isLive = !setup.share;
// `shown` is how Help writes the keys, and those with a `hint` are also along the bottom.
// `anywhere` marks those that need no answer on the screen.
const COMMANDS = [
  { keys: "1 2 3 4 5 6 7 8 9", shown: "1–9", hint: "tick", help: "Tick or untick a rubric line", run: pressDigit },
  { keys: "a", hint: "all", help: "Tick every line that gives points. With no rubric, give full points", run: giveAll },
  { keys: "0", hint: "none", help: "Tick no line", run: pressDigit },
  { keys: "Enter", shown: "Enter", help: "Save, and go to the next unmarked answer", run: saveAndGoOn },
  { keys: "b Backspace", shown: "B", hint: "back", help: "Go back to the answer that you last marked", run: goBack },
  { keys: "ArrowLeft ArrowRight", shown: "← →", hint: "browse", help: "The answer before or after, without saving", run: (key) => step(key === "ArrowLeft" ? -1 : 1) },
  { keys: "ArrowUp ArrowDown", shown: "↑ ↓", help: "Scroll a long answer", run: (key) => $("now").scrollBy(0, key === "ArrowUp" ? -120 : 120) },
  { keys: "[ ]", hint: "question", help: "The question before or after", run: (key) => stepQuestion(key === "[" ? -1 : 1), anywhere: true },
  { keys: "c", hint: "comment", help: "Write a comment. Shift+Enter starts a new line, and Tab completes an earlier comment", run: writeComment },
  { keys: [...REUSE_KEYS].join(" "), help: "Add or remove an earlier comment", run: (key) => toggleComment(state.reusable[REUSE_KEYS.indexOf(key)]) },
  { keys: "f", help: "Flag it, to come back to. A flagged answer needs no score yet", run: () => edit({ is_flagged: !shownMark().is_flagged }) },
  { keys: "s", help: "Type a score, in place of ticks or the automatic score", run: () => $("score").select() },
  { keys: "x", help: "Type extra credit", run: () => $("extra").select() },
  { keys: "Delete", shown: "Delete", help: "Take the mark away", run: () => edit(NO_MARK) },
  { keys: "Escape", shown: "Esc", help: "Leave a box, or drop a change that is not saved", run: revert },
  { keys: "u", help: "Mark identical answers separately", run: markSeparately },
  { keys: "g", help: "Go to a draft: a change that is not saved", run: goToDraft, anywhere: true },
  { keys: "/", hint: "find", help: "Find an answer", run: openFinder },
  { keys: "z", hint: "enlarge", help: "Enlarge the answer's pictures, and the table or figure", run: enlarge },
  isLive && { keys: "v", hint: "notebook", help: "View all that the student wrote", run: viewNotebook },
  isLive && { keys: "n", hint: "names", help: "Show or hide names", run: toggleNames },
  isLive && { keys: "p", hint: "points", help: "Change the rubric's points, and rescore everyone", run: openRepointer },
  !isLive && { keys: "d", help: "Save your marks as a file to send back", run: openSigning, anywhere: true },
  { keys: "?", hint: "all keys", help: "Show these keys", run: () => $("help").showModal(), anywhere: true },
].filter(Boolean);

const commandFor = (key) => COMMANDS.find(({ keys }) => keys.split(" ").includes(key));

function press(key) {
  const command = commandFor(key);
  const isReady = state.question && !state.isLoading;
  if (command && isReady && (state.pile || command.anywhere)) {
    if ($("toast").className) toast("");
    command.run(key);
  }
  return Boolean(command);
}

/** With no rubric, a digit begins a typed score. */
function pressDigit(digit) {
  if (state.question.rubric.length === 0) {
    $("score").focus();
    $("score").value = digit;
    $("score").dispatchEvent(new Event("input"));
  } else if (digit === "0") {
    tickLines(() => false);
  } else {
    toggleLine(digit - 1);
  }
}

function giveAll() {
  if (state.question.rubric.length) tickLines((line) => line.points >= 0);
  else edit({ score: state.question.out_of });
}

function enlarge() {
  const pictures = [...$("answer").querySelectorAll("img")].map((picture) => picture.outerHTML);
  const html = pictures.join("") + $("exhibit").firstElementChild.innerHTML;
  if (html) view(html);
}

function revert() {
  dropDraft();
  drawMark();
}

function toggleNames() {
  state.showsNames = !state.showsNames;
  drawStanding();
}

async function goToDraft() {
  const drafts = otherDrafts();
  const draft = drafts.find(({ why }) => why) ?? drafts[0];
  if (!draft) return toast("There are no drafts.");
  await visit(draft.lab, draft.item, draft.members[0].id);
  if (shelf.get(draft.key)) {
    // Its answer is gone. Show what was typed, once, so that it can be copied.
    shelf.remove(draft.key);
    drawStatus();
    const text = `The answer that this draft was for cannot be marked now. ${draft.mark.comment}`;
    view(element("p", {}, text).outerHTML);
  }
}

/** The number in a box, or null. Anything else is refused when it comes to saving. */
function numberIn(box, most, least = 0) {
  const text = box.value.trim().replace(",", ".").replace("−", "-");
  const number = /^-?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  const isFit = least <= number && number <= most;
  box.setCustomValidity(isFit || text === "" ? "" : `Type a number from ${least} to ${most}.`);
  return isFit ? number : null;
}

$("score").oninput = () => edit({ ticks: [], score: numberIn($("score"), state.question.out_of) });
$("extra").oninput = () => edit({ extra_credit: numberIn($("extra"), 10_000) || null });
$("comment").oninput = () => edit({ comment: $("comment").value });
$("comment").onblur = () => state.pile && drawReusable();
$("questions").onchange = (event) => visit(state.lab, event.target.value);
$("labs").onchange = (event) => visit(event.target.value);

document.onkeydown = (event) => {
  const { target } = event;
  // On some keyboards, a bracket needs AltGr or Option.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(event.key);
  if (isChord || event.metaKey || event.isComposing) return;
  if (target.matches("select") && !/^(\S|Escape)$/.test(event.key)) return;
  if (document.querySelector("dialog[open]")) {
    if (/^[zv]$/i.test(event.key)) $("viewer").close();
    return;
  }
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (target.matches("input, textarea")) {
    const leavesNumber = target.matches("input") && /^[a-z]$/.test(key);
    if (key === "Escape") return target.blur();
    if (key === "Tab" && completions().length) {
      event.preventDefault();
      return complete();
    }
    if (!leavesNumber && (key !== "Enter" || event.shiftKey)) return;
    if (leavesNumber && target.checkValidity()) target.blur();
  } else if (target.matches("select")) {
    target.blur();
    if (key === "Escape") return;
  } else if (/^Digit\d$/.test(event.code) && !commandFor(key)) {
    key = event.code.at(-1); // Some keyboards need Shift for a digit.
  }
  // A key that is held down must not mark answers that nobody has read.
  const isHeld = event.repeat && !key.startsWith("Arrow");
  if (isHeld || press(key)) event.preventDefault();
};

// A click must not take the focus, or the next Enter would not save.
document.onmousedown = (event) => event.target.closest("main button") && event.preventDefault();
document.onclick = (event) => {
  const key = event.target.closest("[data-key]")?.dataset.key;
  if (key) press(key);
};
if (isLive) window.onfocus = refresh;
window.onresize = fitExhibit;
window.onbeforeunload = (event) => {
  if (isLive && store.outbox.length) event.preventDefault();
};
window.onerror = (message) => trouble(`The page failed, so your last change may be lost: ${message}`);

for (const { keys, shown = keys.toUpperCase(), hint, help } of COMMANDS) {
  $("keys").append(element("dt", {}, keyCap(shown)), element("dd", {}, help));
  if (hint) {
    const button = element("button", { title: help }, keyCap(shown), hint);
    button.dataset.key = keys.split(" ").at(-1);
    $("hints").append(button);
  }
}
$("send").hidden = isLive;
visit(state.lab);
