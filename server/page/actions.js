// Changing a fact.
/** @import {Change, Fact} from "./api.js" */
import { call } from "./api.js";
import { h, icon, input, messageOf, openDialog, toast } from "./dom.js";
import { changed, state } from "./state.js";

/** @param {string} method @param {string} route @param {Record<string, string | boolean>} fields @param {string} done */
async function change(method, route, fields, done) {
  /** @type {Change} */
  const { id, note } = await call(method, route, state.owner, fields);
  toast(note ? `${done} Note: ${note}` : done);
  changed(method === "DELETE" ? "" : id);
}

/** @param {Fact} fact */
const textField = (fact) => h("label", {}, "Text", h("textarea", { id: "new-text", required: true, dir: "auto" }, fact.text));

/** @param {Fact} fact */
function edit(fact) {
  const category = h("label", {}, "Category", h("input", { id: "new-category", value: fact.category }));
  openDialog("Edit in place", h("button.primary", {}, "Save"), [textField(fact), category], () => {
    const text = input("new-text").value;
    const untouched = text === fact.text.replace(/\r\n?/g, "\n"); // a textarea drops carriage returns
    return change("PATCH", "fact", { id: fact.id, text: untouched ? fact.text : text, category: input("new-category").value }, "Saved.");
  });
}

/** @param {Fact} fact */
function replace(fact) {
  const hint = h("p.quiet", {}, "The present text stays in the history, and can be restored.");
  openDialog("Replace with a new version", h("button.primary", {}, "Replace"), [textField(fact), hint], () =>
    change("POST", "replace", { id: fact.id, text: input("new-text").value }, "Replaced."));
}

/** @param {Fact} fact */
function forget(fact) {
  const fields = [h("p.stored.brief", {}, fact.text.slice(0, 500)), h("p.quiet", {}, "What was drawn from it alone goes too. This cannot be undone.")];
  openDialog("Forget this?", h("button.primary.danger", {}, "Forget"), fields, () => change("DELETE", "fact", { id: fact.id }, "Forgotten."));
}

/** @param {Fact} fact */
const pin = (fact) =>
  change("PATCH", "fact", { id: fact.id, pinned: !fact.pinned }, fact.pinned ? "Unpinned." : "Pinned: it will not fade.").catch((e) => toast(messageOf(e)));

/** @param {Fact} fact */
export const restore = (fact) => change("POST", "restore", { id: fact.id }, "Restored.").catch((e) => toast(messageOf(e)));

/** @param {Fact} fact */
export function actions(fact) {
  /** @param {string} name @param {string} label @param {string} key @param {(fact: Fact) => void} act */
  const button = (name, label, key, act) =>
    h(name === "forget" ? "button.danger" : "button", { "data-key": name, "aria-keyshortcuts": key, click: () => act(fact) }, icon(name), label);
  return h("div.actions", {},
    button("edit", "Edit", "e", edit),
    !fact.replaced_at && button("pin", fact.pinned ? "Unpin" : "Pin", "p", pin),
    !fact.replaced_at && !fact.thread && button("replace", "Replace", "r", replace),
    button("forget", "Forget", "Delete", forget));
}
