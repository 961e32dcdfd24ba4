"use strict";
// What a mark is worth. A pile is one answer and the students, its members, who gave it.

const NO_MARK = { ticks: [], score: null, extra_credit: null, comment: "", is_flagged: false };

const rounded = (points) => Number(points.toFixed(4));
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
const isTicked = (mark, line) => mark.ticks.some((tick) => tick.id === line.id && tick.on);
const hasPoints = (mark) => mark.ticks.length > 0 || mark.score !== null;
const idsOf = (pile) => pile.members.map((member) => member.id);
const asSeen = (pile) => pile.members.map(({ id, basis, revision }) => ({ id, basis, revision }));

/** The mark with a verdict on every line of the rubric, in place of any typed score. */
function withTicks(mark, rubric, isOn) {
  const ticks = rubric.map((line) => ({ id: line.id, text: line.text, on: isOn(line) }));
  return { ...mark, ticks, score: null };
}

/** A mark's points before extra credit, or null if there are none yet. */
function pointsOf(question, pile, mark) {
  if (mark.ticks.length === 0) return mark.score ?? pile.automatic;
  const ticked = question.rubric.filter((line) => isTicked(mark, line));
  const sum = ticked.reduce((sum, line) => sum + line.points, question.start);
  return rounded(Math.min(Math.max(sum, 0), question.out_of));
}

/** Such as "2 + 0.5 / 3". */
function describe(question, pile, mark) {
  const extra = mark.extra_credit ? ` + ${mark.extra_credit}` : "";
  return `${pointsOf(question, pile, mark) ?? "–"}${extra} / ${question.out_of}`;
}

function bestPoints(question) {
  const gains = question.rubric.map((line) => Math.max(line.points, 0));
  return rounded(gains.reduce((sum, points) => sum + points, question.start));
}

function needsMarker(question, pile) {
  return pile.waits || (question.out_of > 0 && pointsOf(question, pile, pile.mark) === null);
}

/** Whether Enter should stop here. A flag sets an answer aside. */
function isOpen(question, pile) {
  return Boolean(pile.draft) || (needsMarker(question, pile) && !pile.mark.is_flagged);
}

/** Part these students from any others, and return the piles that now hold just them. */
function setApart(question, ids) {
  const chosen = [];
  question.piles = question.piles.flatMap((pile) => {
    const inside = pile.members.filter((member) => ids.includes(member.id));
    const outside = pile.members.filter((member) => !ids.includes(member.id));
    if (inside.length === 0) return [pile];
    chosen.push(pile);
    pile.members = inside;
    return outside.length ? [pile, { ...pile, members: outside, draft: null }] : [pile];
  });
  return chosen;
}

function giveMark(pile, mark) {
  Object.assign(pile, { mark, waits: false, earlier: null, new_lines: [], draft: null });
}
