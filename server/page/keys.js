// Keyboard shortcuts. Tab and Enter reach everything without them.
import { byId } from "./dom.js";
import { go } from "./state.js";

/** @param {number} step */
function move(step) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("button.row")]);
  const chosen = rows.findIndex((row) => row.ariaCurrent === "true");
  const next = rows[document.activeElement === byId("query") ? 0 : Math.max(chosen + step, 0)];
  next?.focus();
  next?.click();
}

/** @param {KeyboardEvent} event @returns {boolean} whether the key meant something */
function act({ key, target }) {
  const typing = target instanceof Element && target.matches("input, select");
  if (typing ? key === "ArrowDown" && target === byId("query") : key === "ArrowDown" || key === "j") move(1);
  else if (typing) return false;
  else if (key === "ArrowUp" || key === "k") move(-1);
  else if (key === "/") byId("query").focus();
  else if (key === "Escape") go({ item: "" });
  else {
    const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (!(button instanceof HTMLElement) || byId("app").ariaBusy === "true") return false; // it may be the last fact's
    button.click();
  }
  return true;
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const dialog = document.querySelector("dialog[open]");
  if (dialog && event.key === "Enter" && (event.ctrlKey || event.metaKey)) dialog.querySelector("form")?.requestSubmit();
  if (dialog || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const scrolling = event.key.startsWith("Arrow") && byId("detail").contains(document.activeElement);
  if (!scrolling && act(event)) event.preventDefault();
}
