// Where the marker is, and what they do there. Until Enter, a change is only a draft.

const store = setup.share ? new ShareStore() : new LiveStore({ replied, failed: drawStatus });
const state = {
  lab: setup.first_lab,
  questions: [],
  question: null,
  pile: null,
  trail: [], // Where each mark was given, for going back.
  reusable: [],
  showsNames: false,
  isLoading: false,
};

/** The mark on the screen. An answer that is identical to a marked one starts with that mark. */
function shownMark() {
  return state.pile.draft?.mark ?? markedTwin()?.mark ?? state.pile.mark;
}

function markedTwin() {
  const { question, pile } = state;
  const isUntouched = !pile.waits && !pile.isApart && !pile.mark.comment;
  if (!(isUntouched && needsMarker(question, pile) && isOpen(question, pile))) return null;
  const isTwin = (other) => other.likeness === pile.likeness && !other.isApart;
  return question.piles.find((other) => isTwin(other) && !needsMarker(question, other));
}

/** Open a question, by default the first with work left, at a student or its first open answer. */
async function visit(lab, key, id) {
  state.isLoading = true;
  try {
    await store.flush();
    const isNewLab = lab !== state.lab || state.questions.length === 0;
    const { questions } = isNewLab ? await store.ask("questions", { lab }) : state;
    if (questions.length === 0) throw new Error(`${lab} has no questions with points.`);
    key ??= (questions.find((each) => each.left) ?? questions[0]).key;
    const question = await store.ask("question", { lab, item: key });
    showOutbox(question, lab, store.outbox);
    Object.assign(state, { lab, questions, question });
    restoreDrafts();
    restoreReusable();
    const { piles } = question;
    const wanted = piles.find((pile) => idsOf(pile).includes(id));
    drawQuestion();
    show(wanted ?? piles.find((pile) => isOpen(question, pile)) ?? piles[0]);
  } catch (error) {
    toast(error.message, "bad");
    drawMenus();
  } finally {
    state.isLoading = false;
  }
}

/** Catch up with other tabs and commands. A mark that is being made keeps what its marker saw. */
async function refresh() {
  const { lab, question } = state;
  if (!question) return;
  await store.flush();
  const { lastSave } = store;
  const asked = [store.ask("questions", { lab }), store.ask("question", { lab, item: question.key })];
  const [overview, fresh] = await Promise.all(asked).catch(() => []);
  const hasMovedOn = question !== state.question || store.lastSave !== lastSave || store.outbox.length;
  if (!fresh || hasMovedOn || state.isLoading || document.querySelector("dialog[open]")) return;

  for (const old of question.piles.filter((pile) => pile.isApart)) {
    for (const pile of setApart(fresh, idsOf(old))) pile.isApart = true;
  }
  const isTyping = document.activeElement.matches("input, textarea");
  const isBegun = (pile) => pile.draft || (isTyping && pile === state.pile);
  for (const begun of question.piles.filter(isBegun)) {
    const [first, ...rest] = setApart(fresh, idsOf(begun));
    fresh.piles = fresh.piles.filter((pile) => !rest.includes(pile));
    fresh.piles.splice(fresh.piles.indexOf(first), first ? 1 : 0, begun);
  }
  const old = state.pile;
  const [pile = fresh.piles[0]] = setApart(fresh, old ? idsOf(old) : []);
  const isUnchanged = old && JSON.stringify(asSeen(old)) === JSON.stringify(pile && asSeen(pile));
  if (isUnchanged) pile.members = old.members; // They may hold a notebook that has been opened.
  question.piles = fresh.piles;
  Object.assign(state, { questions: overview.questions, pile });
  if (isUnchanged) drawMark();
  else drawPile();
  takeRubric(fresh);
}

function show(pile) {
  state.pile = pile;
  drawPile();
}

function step(by) {
  const { piles } = state.question;
  const pile = piles[piles.indexOf(state.pile) + by];
  if (pile) show(pile);
  else toast(`This is the ${by > 0 ? "last" : "first"} answer.`);
}

function stepQuestion(by) {
  const here = state.questions.findIndex(({ key }) => key === state.question.key);
  visit(state.lab, state.questions.at((here + by) % state.questions.length).key);
}

function goBack() {
  const place = state.trail.pop();
  if (!place) return step(-1);
  const isHere = place.lab === state.lab && place.item === state.question.key;
  const pile = isHere && state.question.piles.find((pile) => idsOf(pile).includes(place.id));
  if (pile) show(pile);
  else visit(place.lab, place.item, place.id);
}

function edit(changes) {
  const mark = { ...shownMark(), ...changes };
  if (JSON.stringify(mark) === JSON.stringify(state.pile.mark) && !markedTwin()) dropDraft();
  else keepDraft(state.pile, mark, state.pile.draft?.why);
  drawMark();
}

function tickLines(isOn) {
  edit(withTicks(shownMark(), state.question.rubric, isOn));
}

function toggleLine(position) {
  const [mark, chosen] = [shownMark(), state.question.rubric[position]];
  if (chosen) tickLines((line) => isTicked(mark, line) !== (line === chosen));
}

function markSeparately() {
  const { question, pile } = state;
  const mark = pile.draft?.mark;
  pile.isApart = true;
  for (const id of idsOf(pile)) setApart(question, [id]);
  if (mark) keepDraft(pile, mark);
  drawPile();
}

/** Why the mark on the screen cannot be saved yet. */
function obstacle(mark) {
  const { question, pile } = state;
  const badNumber = document.querySelector("#scoring :invalid");
  if (badNumber) return badNumber.validationMessage;
  if (pile.needs_notebook && !pile.members[0].notebook) return "The notebook is not shown yet.";
  const isUndecided = question.out_of > 0 && pointsOf(question, pile, mark) === null;
  if (!isUndecided || mark.is_flagged || hasPoints(pile.mark) || pile.mark.is_flagged) return "";
  const choice = question.rubric.length ? "Tick a line, or press 0 for none." : "Type a score.";
  return `${choice} → skips.`;
}

function saveAndGoOn() {
  const { lab, question, pile } = state;
  let mark = shownMark();
  if (obstacle(mark)) return toast(obstacle(mark), "bad");
  const neededMarker = needsMarker(question, pile) || Boolean(pile.draft?.why);
  if (pile.draft || pile.waits || markedTwin()) {
    // A line that is new to the rubric gets its verdict too.
    if (mark.ticks.length) mark = withTicks(mark, question.rubric, (line) => isTicked(mark, line));
    mark = { ...mark, comment: mark.comment.trim() };
    const members = asSeen(pile);
    const shown = { out_of: question.out_of, points: pointsOf(question, pile, mark) };
    store.put(stamped("save", { lab, item: question.key, ...shown, members, mark }));
    dropDraft();
    giveMark(pile, mark);
    offerForReuse(mark.comment);
    toast(`Gave ${describe(question, pile, mark)}. B goes back.`);
  }
  state.trail.push({ lab, item: question.key, id: pile.members[0].id });
  goOn(neededMarker);
}

/** To the next open answer. With none left, a review goes through the rest in order. */
function goOn(isMarking) {
  const { question, pile } = state;
  const after = question.piles.indexOf(pile) + 1;
  const ahead = [...question.piles.slice(after), ...question.piles.slice(0, after - 1)];
  const next = ahead.find((other) => isOpen(question, other));
  if (next) show(next);
  else if (!isMarking && after < question.piles.length) step(1);
  else finishQuestion();
}

/** Work may have been graded, or marked elsewhere, since the questions were last counted. */
async function finishQuestion() {
  const { lab, question } = state;
  drawPile();
  state.isLoading = true;
  await store.flush();
  state.questions = (await store.ask("questions", { lab }).catch(() => state)).questions;
  state.isLoading = false;
  const refused = question.piles.find((pile) => pile.draft);
  const unfinished = state.questions.filter(({ left }) => left);
  const next = unfinished.find(({ key }) => key === question.key) ?? unfinished[0];
  const flagged = state.questions.reduce((sum, each) => sum + each.flagged, 0);
  if (refused) {
    show(refused);
  } else if (next) {
    if (next.key !== question.key) toast("That question is done. Here is the next.", "good");
    visit(lab, next.key);
  } else {
    const aside = flagged ? `, with ${flagged} flagged` : "";
    toast(`All marked${aside}.${setup.share ? " Press D to send them back." : ""}`, "good");
    drawStatus();
  }
}
