// Starts the page, and keeps it in step with its state.
/** @import {Overview, Owner} from "./api.js" */
import { Refusal, call, hasToken, keepToken } from "./api.js";
import { readDetails } from "./details.js";
import { byId, fill, h, icon, input, messageOf, toast } from "./dom.js";
import { onKey } from "./keys.js";
import { readFacts, showFilters, showList, showOwners, showTabs } from "./lists.js";
import { changed, events, go, keyOf, readPlace, state } from "./state.js";

const themeKey = "memory.theme";
const typingPause = 200;

/** What the data in state was read for. Empty means that it is to be read again. */
let read = { owners: "", overview: "", listing: "" };

/** Counts renderings, so that a slow one gives way to a later one. */
let latest = 0;

/** @param {() => boolean} superseded */
async function load(superseded) {
  /** @type {Owner[]} */
  const owners = read.owners ? state.owners : await call("GET", "owners");
  if (superseded()) return;
  read.owners = "all";
  state.owners = owners;
  state.owner = owners.find((owner) => keyOf(owner) === state.place.owner) ?? owners.find((owner) => owner.facts > 0) ?? owners[0];
  if (!state.owner) return;
  state.place.owner = keyOf(state.owner);

  const wanted = { owners: "all", overview: state.place.owner, listing: JSON.stringify({ ...state.place, item: "" }) };
  const [overview, listing] = await Promise.all([
    wanted.overview === read.overview ? state.overview : /** @type {Promise<Overview>} */ (call("GET", "overview", state.owner)),
    wanted.listing === read.listing ? state.listing : readFacts(""),
  ]);
  if (superseded()) return;
  read = wanted;
  Object.assign(state, { overview, listing });
}

/** @param {() => boolean} superseded */
async function show(superseded) {
  const { overview, place } = state;
  byId("login").hidden = true;
  byId("app").hidden = false;
  if (!state.owner || !overview) return fill("list", h("p.card.empty", {}, "Nothing is stored yet."));
  if (document.activeElement !== byId("query")) input("query").value = place.query;
  showTabs(overview);
  showOwners();
  showFilters(overview);
  showList(overview);
  const prompt = place.tab === "facts" ? "Choose a fact to see how it fades, and where it came from." : place.tab === "flags" ? "A flag leads its target's context until it is resolved." : "Choose one to read it.";
  const details = place.item ? await readDetails().catch((e) => [h("p.empty", {}, messageOf(e))]) : [h("p.empty", {}, prompt)];
  if (!superseded()) fill("detail", ...details);
}

async function render() {
  const mine = ++latest;
  const superseded = () => mine !== latest;
  byId("app").ariaBusy = "true";
  try {
    await load(superseded);
    if (!superseded()) await show(superseded);
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) askForToken("That token was not accepted.");
    else if (byId("app").hidden) askForToken(messageOf(error));
    else toast(messageOf(error));
  }
  if (!superseded()) byId("app").ariaBusy = "false";
}

/** @param {string} problem */
function askForToken(problem) {
  byId("app").hidden = true;
  byId("login").hidden = false;
  fill("login-error", problem);
  input("token").select();
}

/** A link may carry the token after #, which browsers send to no server. */
function arrive() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname);
  }
  readPlace();
  if (hasToken()) render();
  else askForToken("");
}

function setUpTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem(themeKey) ?? "";
  byId("theme").append(icon("theme"));
  byId("theme").addEventListener("click", () => {
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem(themeKey, (dataset.theme = dark ? "light" : "dark"));
  });
}

function setUpForms() {
  let timer = 0;
  const search = () => {
    clearTimeout(timer);
    go({ ...(state.place.tab !== "facts" && { tab: "facts" }), query: input("query").value, item: "" });
  };
  byId("query").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, typingPause);
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  byId("login").addEventListener("submit", (event) => {
    event.preventDefault();
    keepToken(input("token").value);
    render();
  });
  byId("owner-search").addEventListener("input", showOwners);
}

setUpTheme();
setUpForms();
events.addEventListener("change", () => (read = { owners: "", overview: "", listing: "" }));
events.addEventListener("move", render);
addEventListener("popstate", arrive);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !byId("app").hidden) changed(state.place.item); // others may have written meanwhile
});
arrive();
