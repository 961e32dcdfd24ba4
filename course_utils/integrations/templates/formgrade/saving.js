// The formgrader's saves, sent one at a time with what the page showed, and retried if they fail.
// BASES has a digest of each cell's work.
(() => {
  const RETRY_MS = 1500;
  const stockSync = Backbone.sync;
  const shown = new Map(); // Each row as the server last gave it, by id.
  const outbox = [];
  const refusals = new Map();
  const banner = $('<div id="unsaved" class="alert alert-danger" role="alert">').hide();
  banner.appendTo("body");

  function report(failure) {
    const lines = [failure, ...refusals.values()].filter(Boolean);
    banner.text(lines.join("\n")).toggle(lines.length > 0);
  }

  function sendNext() {
    const { model, values, options } = outbox[0];
    const attrs = { ...values, shown: shown.get(model.id), basis: BASES[values.name] ?? "" };
    const finish = () => {
      outbox.shift();
      report();
      if (outbox.length) sendNext();
    };
    const success = (row) => {
      shown.set(row.id, row);
      refusals.delete(row.id);
      finish();
      // The formgrader redraws the box with this reply, which must not undo a later change.
      if (!outbox.some((later) => later.model === model)) options.success(row);
    };
    const error = (reply) => {
      if (reply.status === 409) {
        const advice = "Copy anything that you typed, and reload the page.";
        refusals.set(model.id, `${values.name} was not saved. ${reply.responseJSON.refusal} ${advice}`);
        return finish();
      }
      report("Not saved yet: the server does not answer. Keep this page open. Trying again…");
      setTimeout(sendNext, RETRY_MS);
    };
    stockSync("update", model, { attrs, success, error, timeout: 30_000 });
  }

  Backbone.sync = (method, model, options) => {
    if (method === "update") {
      if (outbox.push({ model, values: model.toJSON(), options }) === 1) sendNext();
      return undefined;
    }
    const success = (rows) => {
      for (const row of rows) shown.set(row.id, row);
      options.success(rows);
    };
    return stockSync(method, model, { ...options, success });
  };

  addEventListener("beforeunload", (event) => {
    if (outbox.length || refusals.size) event.preventDefault();
  });
})();
