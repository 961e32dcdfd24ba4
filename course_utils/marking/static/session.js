// Where the marker is, and what they do there. Until Enter, a change is only a draft.

const REUSE_KEYS = "qwerty";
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
  if (pile.waits || pile.isApart || pile.mark.comment || !isOpen(question, pile)) return null;
  if (!needsMarker(question, pile)) return null;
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
    Object.assign(state, { lab, questions, question, reusable: [] });
    restoreDrafts();
    state.reusable = usedComments().slice(0, REUSE_KEYS.length);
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

function toggleComment(text) {
  if (!text || !state.question.takes_comments) return;
  const parts = paragraphs(shownMark().comment);
  const kept = parts.filter((part) => part !== text);
  edit({ comment: (kept.length < parts.length ? kept : [...parts, text]).join("\n\n") });
}

function keepDraft(pile, mark, why = "") {
  dropDraft(pile);
  const { lab, question } = state;
  pile.draft = stamped("draft", { lab, item: question.key, members: pile.members, mark, why });
  shelf.set(pile.draft.key, pile.draft);
}

function dropDraft(pile = state.pile) {
  if (pile.draft) shelf.remove(pile.draft.key);
  pile.draft = null;
}

function restoreDrafts() {
  const { lab, question } = state;
  for (const draft of shelf.all("draft")) {
    if (draft.lab !== lab || draft.item !== question.key) continue;
    const piles = setApart(question, idsOf(draft));
    shelf.remove(draft.key);
    // With no answer to show it on, it is kept in case the answer comes back.
    if (piles.length === 0) shelf.set(draft.key, { ...draft, why: "" });
    for (const pile of piles) {
      const isSame = draft.members.some(({ basis }) => basis === pile.members[0].basis);
      keepDraft(pile, draft.mark, draft.why || (isSame ? "" : "the answer has changed"));
    }
  }
}

function markSeparately() {
  const { question, pile } = state;
  const mark = pile.draft?.mark;
  pile.isApart = true;
  for (const id of idsOf(pile).reverse()) setApart(question, [id]);
  if (mark) keepDraft(pile, mark);
  drawPile();
}

/** Why the mark on the screen cannot be saved yet. */
function obstacle(mark) {
  const { question, pile } = state;
  const badNumber = document.querySelector("#scoring :invalid");
  if (badNumber) return badNumber.validationMessage;
  if (pile.needs_notebook && pile.notebook === undefined) return "The notebook is not shown yet.";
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
    const ticked = mark;
    if (mark.ticks.length) mark = withTicks(mark, question.rubric, (l) => isTicked(ticked, l));
    mark = { ...mark, comment: mark.comment.trim() };
    const members = pile.members.map(({ id, basis, revision }) => ({ id, basis, revision }));
    store.put(stamped("save", { lab, item: question.key, out_of: question.out_of, members, mark }));
    dropDraft();
    giveMark(pile, mark);
    offerForReuse(mark.comment);
    toast(`Gave ${describe(question, pile, mark)}. B goes back.`);
  }
  state.trail.push({ lab, item: question.key, id: pile.members[0].id });
  goOn(neededMarker);
}

/** To the next open answer, or the next question with any. A review goes through them in order. */
function goOn(isMarking) {
  const { lab, question, pile } = state;
  const after = question.piles.indexOf(pile) + 1;
  const ahead = [...question.piles.slice(after), ...question.piles.slice(0, after - 1)];
  const next = ahead.find((other) => isOpen(question, other));
  if (next) return show(next);
  if (!isMarking && after < question.piles.length) return step(1);
  drawPile();
  const other = state.questions.find(({ key, left }) => left && key !== question.key);
  if (other) {
    toast(`That question is done. Next: ${other.title}`, "good");
    return visit(lab, other.key);
  }
  const flagged = state.questions.reduce((sum, each) => sum + each.flagged, 0);
  const aside = flagged ? `, apart from ${flagged} flagged` : "";
  toast(`All marked${aside}.${setup.share ? " Press D to send them back." : ""}`, "good");
}

/** The server's word on a save. A mark that it refused comes back as a draft, with the reason. */
function replied(save, reply) {
  const { lab, question } = state;
  const refused = save.members.filter(({ id }) => id in reply.refused);
  if (refused.length) {
    const why = reply.refused[refused[0].id];
    const draft = stamped("draft", { ...save, members: refused, why });
    shelf.set(draft.key, draft);
    toast(`Not saved: ${why}.`, "bad");
  }
  if (save.lab === lab && save.item === question?.key) {
    for (const pile of question.piles) {
      renew(pile.members, reply.saved);
      if (reply.saved.some(({ id }) => id === pile.members[0].id)) pile.marker = reply.marker;
    }
    if (refused.length) replacePiles(idsOf({ members: refused }), reply.piles);
    if (reply.rubric) takeRubric(reply);
  }
  drawStatus();
}

function replacePiles(ids, fresh) {
  const { question } = state;
  const stale = setApart(question, ids);
  const position = question.piles.indexOf(stale[0]);
  question.piles = question.piles.filter((pile) => !stale.includes(pile));
  question.piles.splice(position, 0, ...fresh);
  restoreDrafts();
  if (stale.includes(state.pile)) show(fresh[0] ?? question.piles[0]);
}

/** The rubric may have been changed on this page, in another tab, or by a build. */
function takeRubric({ rubric, start, out_of = state.question.out_of }) {
  const { lab, question, pile } = state;
  const before = JSON.stringify([question.rubric, question.out_of]);
  if (JSON.stringify([rubric, out_of]) === before) return pile && drawStanding();
  const ids = (lines) => lines.map((line) => line.id).join();
  if (ids(rubric) === ids(question.rubric)) {
    Object.assign(question, { rubric, start, out_of });
    if (pile) drawMark();
  } else if (!state.isLoading) {
    toast("The rubric has changed.", "bad");
    visit(lab, question.key, pile?.members[0].id);
  }
}

const paragraphs = (text) => text.split(/\n\s*\n/).map((part) => part.trim()).filter(Boolean);

/** Each paragraph that has been used on this question, the most used first. */
function usedComments() {
  const uses = new Map();
  for (const text of state.question.piles.flatMap((pile) => paragraphs(pile.mark.comment))) {
    uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  return [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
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
}
