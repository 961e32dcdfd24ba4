// What opens over the page: finding an answer, changing points, a closer look, sending back.

const MOST_FOUND = 12;

function view(html) {
  $("viewed").innerHTML = html;
  $("viewer").showModal();
  $("viewed").querySelector(".here")?.scrollIntoView();
}

function viewNotebook() {
  fetchNotebook(state.pile).then(view, (error) => toast(error.message, "bad"));
}

function openFinder() {
  $("search").value = "";
  find();
  $("finder").showModal();
}

function find() {
  const { question } = state;
  const wanted = $("search").value.trim().toLowerCase();
  const fits = (text = "") => text.toLowerCase().includes(wanted);
  const byName = question.piles.flatMap((pile) =>
    pile.members.filter(({ name }) => wanted && fits(name)).map((member) => [pile, member]),
  );
  const byWords = question.piles.filter((pile) => fits(summary(pile))).map((pile) => [pile]);
  const rows = [...byName, ...byWords].slice(0, MOST_FOUND).map((found) => foundRow(...found));
  $("found").replaceChildren(...(rows.length ? rows : ["Nothing fits."]));
}

function summary(pile) {
  pile.text ??= element("template", { innerHTML: pile.html }).content.textContent;
  const tags = [pile.mark.is_flagged && "flagged", needsMarker(state.question, pile) && "unmarked"];
  return [...tags, pile.text, pile.mark.comment].filter(Boolean).join(" · ");
}

/** A student who is found by name is marked apart from any who gave the same answer. */
function foundRow(pile, member) {
  const text = member ? `${member.name} · ${summary(pile)}` : summary(pile);
  const onclick = () => {
    $("finder").close();
    if (member) {
      pile.isApart ||= pile.members.length > 1;
      setApart(state.question, [member.id]);
      state.showsNames = true;
    }
    show(pile);
  };
  const points = element("b", {}, describe(state.question, pile, pile.mark));
  return element("button", { onclick }, points, element("span", {}, text.slice(0, 300)));
}

$("search").oninput = find;
$("finder").onkeydown = (event) => {
  const rows = [$("search"), ...$("found").children];
  const at = rows.indexOf(event.target);
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) rows[at + move]?.focus();
  else if (event.key === "Enter") rows[at || 1]?.click();
  else return;
  event.preventDefault();
  event.stopPropagation();
};

const linePointsIn = (box) => numberIn(box, state.question.out_of, -state.question.out_of);

function openRepointer() {
  const { rubric } = state.question;
  if (rubric.length === 0) return toast("This question has no rubric.");
  const rows = rubric.map((line) => {
    // A box of type "number" would drop a decimal comma, and read 0,5 as 5.
    const input = element("input", { required: true, value: line.points });
    input.onfocus = () => input.select();
    input.oninput = () => linePointsIn(input);
    return element("label", {}, input, element("span", { innerHTML: line.html }));
  });
  $("lines").replaceChildren(...rows);
  $("repoint-trouble").textContent = "";
  $("repointer").showModal();
}

$("repointer").onsubmit = async (event) => {
  event.preventDefault();
  const { lab, question } = state;
  const changes = [...$("lines").querySelectorAll("input")]
    .map((input, at) => [question.rubric[at], linePointsIn(input)])
    .filter(([line, points]) => points !== null && points !== line.points);
  let rescored = 0;
  try {
    await store.flush();
    for (const [line, points] of changes) {
      const request = { lab, item: question.key, line: line.id, old: line.points, new: points };
      const reply = await store.ask("repoint", request);
      takeRubric(reply);
      if (reply.rescored === null) {
        openRepointer();
        throw new Error("That line was changed elsewhere. These are its points now.");
      }
      rescored += reply.rescored;
    }
    $("repointer").close();
    toast(`Made ${counted(rescored, "change")} to scores.`, "good");
  } catch (error) {
    $("repoint-trouble").textContent = error.message;
  }
};

async function openSigning() {
  const { questions } = await store.ask("questions", {});
  const left = questions.reduce((sum, question) => sum + question.left, 0);
  const rest = left ? `Answers still to mark: ${left}. You can send a newer file later.` : "";
  $("to-send").textContent = `This saves your marks as a file, for you to send to the instructor. ${rest}`;
  $("marker").value = shelf.get("marker") ?? "";
  $("signing").showModal();
}

$("signing").onsubmit = () => {
  const marker = $("marker").value.trim();
  shelf.set("marker", marker);
  toast(`Send the instructor ${store.download(marker)}`, "good");
  drawStatus();
};

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
}
