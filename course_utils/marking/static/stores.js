// Where marks are kept. Each goes to the browser's own storage first, so a closed tab loses none.
// The live page then sends it to the gradebook, and a share keeps it until it is sent back.

const setup = JSON.parse(document.getElementById("setup").textContent);
const RETRY_MS = 1500;
const PATIENCE_MS = 30_000;

const shelf = {
  prefix: `marking ${setup.id} `,
  get: (key) => JSON.parse(localStorage.getItem(shelf.prefix + key)),
  set: (key, value) => localStorage.setItem(shelf.prefix + key, JSON.stringify(value)),
  remove: (key) => localStorage.removeItem(shelf.prefix + key),
  /** Each record of a kind, oldest first. Each has a key of its own, as tabs share the storage. */
  all(kind) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(shelf.prefix + kind));
    return keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => a.time - b.time);
  },
};

let lastTime = 0;
function stamped(kind, record) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return { ...record, time: lastTime, key: `${kind} ${lastTime} ${Math.random()}` };
}

class Refused extends Error {}

class LiveStore {
  outbox = shelf.all("save");
  lastSave = null;
  failure = "";
  #sending = null;

  /** `listener` hears of each reply to a save, and of each failure. */
  constructor(listener) {
    this.listener = listener;
    // Shelved, so that a tab which outlives the server can use the next one's token.
    shelf.set("token", new URLSearchParams(location.search).get("token"));
  }

  async ask(name, request, signal) {
    const options = { method: "POST", headers: { "X-Token": shelf.get("token") }, signal };
    const reply = await fetch(`/api/${name}`, { ...options, body: JSON.stringify(request) }).catch(
      () => Promise.reject(new Error("There is no answer from `course mark`. Is it running?")),
    );
    if (reply.ok) return reply.json();
    throw new ([400, 404].includes(reply.status) ? Refused : Error)(await reply.text());
  }

  put(save) {
    shelf.set(save.key, save);
    this.outbox.push(save);
    this.lastSave = save;
    this.flush();
  }

  /** Send what is waiting, in order. After a failure it tries again by itself. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    while (this.outbox.length) {
      const [save] = this.outbox;
      const reply = await this.#send(save);
      if (!reply) {
        clearTimeout(this.retry);
        this.retry = setTimeout(() => this.flush(), RETRY_MS);
        return this.listener.failed();
      }
      this.outbox.shift();
      this.failure = "";
      for (const later of this.outbox.filter((later) => later.item === save.item)) {
        renew(later.members, reply.saved);
        shelf.set(later.key, later);
      }
      this.listener.replied(save, reply);
      shelf.remove(save.key);
    }
  }

  async #send(save) {
    try {
      return await this.ask("save", { lab: save.lab, save }, AbortSignal.timeout(PATIENCE_MS));
    } catch (error) {
      if (error instanceof Refused) {
        const refused = Object.fromEntries(idsOf(save).map((id) => [id, error.message]));
        return { saved: [], refused, piles: [] };
      }
      this.failure = error.message;
      return null;
    }
  }
}

/** Note the marks that these members now have, so that the next save replaces the right ones. */
function renew(members, saved) {
  for (const member of members) {
    const now = saved.find(({ id, basis }) => id === member.id && basis === member.basis);
    if (now) member.revision = now.revision;
  }
}

class ShareStore {
  failure = "";

  get outbox() {
    return shelf.all("save");
  }

  async ask(name, { item, id }) {
    const { questions } = setup.share;
    const question = questions.find(({ key }) => key === item);
    if (name === "questions") return { questions: questions.map((each) => this.#summary(each)) };
    if (name === "question") return structuredClone(question);
    if (name === "exhibit") return { html: question.exhibit };
    const { notebook } = question.piles.find((pile) => idsOf(pile).includes(id));
    if (notebook === undefined) throw new Error("A share has only the answer, not its notebook.");
    return { html: notebook };
  }

  put(save) {
    shelf.set(save.key, save);
  }

  async flush() {}

  /** How many marks are newer than the last file that was saved. */
  get unsent() {
    const sent = shelf.get("sent") ?? 0;
    return this.outbox.filter((save) => save.time > sent).length;
  }

  download(marker) {
    const saves = this.outbox;
    const text = JSON.stringify({ format: 1, lab: setup.first_lab, marker, saves });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    const name = marker.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
    link.download = `${setup.first_lab}-marks-${setup.share.number}-${name}.json`;
    link.click();
    shelf.set("sent", saves.at(-1)?.time ?? 0);
    return link.download;
  }

  #summary(dealt) {
    const question = { ...dealt, piles: dealt.piles.map((pile) => ({ ...pile })) };
    showOutbox(question, setup.first_lab, this.outbox);
    return { key: question.key, title: question.title, ...tally(question) };
  }
}

/** Show the marks that are not in the gradebook yet. */
function showOutbox(question, lab, outbox) {
  for (const save of outbox.filter((save) => save.lab === lab && save.item === question.key)) {
    for (const pile of setApart(question, idsOf(save))) giveMark(pile, save.mark);
  }
}

/** How many students' answers are left, and how many are flagged. */
function tally(question) {
  const count = (test) => question.piles.filter(test).flatMap(idsOf).length;
  return {
    left: count((pile) => needsMarker(question, pile) && !pile.mark.is_flagged),
    flagged: count((pile) => pile.mark.is_flagged),
  };
}
