// Changes that are not saved: those before Enter, and those that the server turned down.

function keepDraft(pile, mark, why = "") {
  dropDraft(pile);
  const { lab, question } = state;
  pile.draft = stamped("draft", { lab, item: question.key, members: asSeen(pile), mark, why });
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
    if (piles.length) shelf.remove(draft.key);
    for (const pile of piles) {
      const isSame = draft.members.some(({ basis }) => basis === pile.members[0].basis);
      keepDraft(pile, draft.mark, draft.why || (isSame ? "" : "the answer has changed"));
    }
  }
}

/** The drafts that are not on the screen. */
const otherDrafts = () => shelf.all("draft").filter(({ key }) => key !== state.pile?.draft?.key);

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
  if (!refused.length && save.mark.ticks.length && reply.score !== save.points) {
    toast(`Saved as ${reply.score} / ${reply.out_of}, as the rubric has changed.`, "bad");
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
