// What the page is showing. The address holds it, so that reloading and going back work.
/** @import {Listing, Overview, Owner} from "./api.js" */

const blank = { owner: "", tab: "facts", query: "", tier: "", kind: "", category: "", item: "" };

/** @typedef {typeof blank} Place */

export const state = {
  place: { ...blank },
  /** @type {Owner[]} */ owners: [],
  /** @type {Owner | undefined} */ owner: undefined,
  /** @type {Overview | undefined} */ overview: undefined,
  /** @type {Listing} */ listing: { facts: [], more: false },
};

/** Fires "move" when the place changes, and "change" when the memory has. */
export const events = new EventTarget();

/** @param {Owner} owner */
export const keyOf = (owner) => `${owner.of_project ? "project-team" : owner.level}:${owner.name}`;

export function readPlace() {
  state.place = { ...blank, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/**
 * Moves to another place. Only another owner or tab is a step in the browser's history.
 * @param {Partial<Place>} change
 */
export function go(change) {
  const isStep = change.owner !== undefined || change.tab !== undefined;
  state.place = { ...(isStep ? { ...blank, owner: state.place.owner } : state.place), ...change };
  const address = `#${new URLSearchParams(Object.entries(state.place).filter(([, value]) => value))}`;
  history[isStep ? "pushState" : "replaceState"](null, "", address);
  events.dispatchEvent(new Event("move"));
}

/** @param {string} item what to show once the page has been read again */
export function changed(item) {
  events.dispatchEvent(new Event("change"));
  go({ item });
}
