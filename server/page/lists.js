// The sidebar and the middle column.
/** @import {Flag, Listing, Overview, Owner, Preview} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { call } from "./api.js";
import { histogram, sparkline, sum, telling, tiers } from "./charts.js";
import { byId, fill, h, icon, input, messageOf, toast } from "./dom.js";
import { counted, date, outlook, percent, signed } from "./format.js";
import { changed, go, keyOf, state } from "./state.js";

const ownersShown = 12;
const categoriesShown = 4;

/** @param {number} n */
const count = (n) => h("span.count", {}, n.toLocaleString("en"));

/** @param {Overview} overview */
export function showTabs(overview) {
  const sizes = {
    facts: sum(Object.values(overview.kinds)),
    documents: overview.documents?.length ?? 0,
    runs: overview.runs?.length ?? 0,
    flags: overview.flags?.length ?? 0,
  };
  fill("tabs", ...Object.entries(sizes).map(([tab, size]) =>
    h("button.plain", { "data-key": tab, "aria-current": tab === state.place.tab, click: () => go({ tab }) },
      icon(tab), tab[0].toUpperCase() + tab.slice(1), count(size))));
}

export function showOwners() {
  byId("owner-search").hidden = state.owners.length <= ownersShown;
  const wanted = input("owner-search").value.toLowerCase();
  const matching = state.owners.filter((owner) => owner.name.toLowerCase().includes(wanted));
  fill("owners",
    ...matching.filter((owner, i) => i < ownersShown || owner === state.owner).map(ownerButton),
    matching.length > ownersShown && h("p.quiet", {}, `and ${matching.length - ownersShown} more`));
}

/** @param {Owner} owner */
const ownerButton = (owner) =>
  h("button.plain", { "data-key": keyOf(owner), "aria-current": owner === state.owner, click: () => go({ owner: keyOf(owner), tab: state.place.tab }) },
    icon(owner.level), h("bdi.cut", {}, owner.name), h("span.quiet", {}, owner.level), count(owner.facts));

/** @param {"tier" | "category"} filter @param {string} value */
function toggle(filter, value) {
  const on = state.place[filter] === value;
  return { "data-key": `${filter}:${value}`, "aria-pressed": on, click: () => go({ [filter]: on ? "" : value, item: "" }) };
}

/** @param {"kind" | "category"} filter @param {string} title @param {[string, number][]} choices */
function menu(filter, title, choices) {
  /** @param {Event} event */
  const change = (event) => go({ [filter]: /** @type {HTMLSelectElement} */ (event.target).value, item: "" });
  return choices.length > 0 && h("select", { "data-key": filter, "aria-label": filter, change },
    h("option", { value: "" }, title),
    ...choices.map(([value, n]) => h("option", { value, selected: value === state.place[filter] || undefined }, `${value} (${n})`)));
}

/** @param {Overview} overview */
export function showFilters(overview) {
  if (state.place.tab !== "facts") return fill("filters");
  const categories = Object.entries(overview.categories).filter(([name]) => name).sort((a, b) => b[1] - a[1]);
  const totals = tiers.map((tier) =>
    h(`button.plain.${tier}`, toggle("tier", tier), h("span", {}, h("i.dot"), tier), h("strong", {}, sum(overview.bands[tier]).toLocaleString("en"))));
  fill("filters",
    h("div.card.tiers", {}, h("div.totals", {}, ...totals), histogram(overview.bands)),
    h("div.chips", {},
      menu("kind", "All kinds", Object.entries(overview.kinds)),
      ...categories.slice(0, categoriesShown).map(([name, n]) => h("button", toggle("category", name), h("bdi.cut", {}, name), count(n))),
      menu("category", "More", categories.slice(categoriesShown))));
}

/** @param {string} item @param {Child[]} children */
const row = (item, ...children) =>
  h("button.row", { "data-key": item, "aria-current": item === state.place.item, click: () => go({ item }) }, ...children);

/** @param {string} text @param {Child[]} meta */
const body = (text, ...meta) => h("span.body", {}, h("span.stored", {}, text), h("span.meta", {}, ...meta));

/** @param {Preview} fact */
function factRow(fact) {
  const labels = [fact.kind !== "fact" && fact.kind, fact.category].map((label) => label && h("span.tag", {}, label));
  const about = fact.signals
    ? telling(fact.signals).slice(0, 3).map((s) => h("span.reason", {}, `${s.name} `, h("b", {}, signed(s.points))))
    : [fact.author && h("bdi", {}, fact.author), h("span", {}, date(fact.time))];
  return row(fact.id,
    fact.signals && h("span.score", { title: "The chance that this is the fact asked for" }, percent(fact.score)),
    body(fact.text, ...labels, ...about),
    h("span.outlook", {}, sparkline(fact, fact.forecast), outlook(fact, fact.forecast)));
}

/** @param {Flag} flag @param {boolean} writable */
function flagRow(flag, writable) {
  const resolve = () => call("POST", "resolve", state.owner, { id: flag.id }).then(() => changed(""), (e) => toast(messageOf(e)));
  return h("div.row", {},
    h("span.body", {},
      h("span.meta", {}, h("span.tag", { class: flag.priority }, flag.priority), h("bdi", {}, flag.from || "main"), "→", h("bdi", {}, flag.target || "main"), date(flag.raised_at)),
      h("p.stored", {}, flag.message),
      flag.context && h("p.stored.quiet", {}, flag.context)),
    writable && h("button", { "data-key": flag.id, click: resolve }, "Resolve"));
}

/** @param {Overview} overview @returns {[HTMLElement[], string]} the rows, and what to say if there are none */
function rowsOf({ documents, runs, flags, writable }) {
  const { tab, query, tier, kind, category } = state.place;
  switch (tab) {
    case "documents":
      return [(documents ?? []).map((d) => row(d.name, body(d.name, `${counted(d.chunks, "chunk")} · ${date(d.updated_at)}`))), "This owner has no documents. Add one with memory ingest."];
    case "runs":
      return [(runs ?? []).map((r) => row(r.name, body(r.objective || r.name, h("span.tag", {}, r.name), `${counted(r.steps, "step")} · ${date(r.updated_at)}`))), "This owner has no runs."];
    case "flags":
      return [(flags ?? []).map((flag) => flagRow(flag, writable)), "No flag is open. Flags belong to a project or a team."];
  }
  const empty = query ? "Nothing relevant is known." : tier || kind || category ? "No fact passes these filters." : "Nothing is stored here yet. Try memory remember.";
  return [state.listing.facts.map(factRow), empty];
}

/** @param {string} after @returns {Promise<Listing>} */
export function readFacts(after) {
  const { query, tier, kind, category } = state.place;
  return call("GET", "facts", state.owner, { query, tier, kind, category, after });
}

/** @param {Overview} overview */
export function showList(overview) {
  const { listing } = state, onFacts = state.place.tab === "facts";
  const [rows, empty] = rowsOf(overview);
  const extend = async () => {
    const { facts } = listing, next = await readFacts(facts[facts.length - 1].id);
    if (state.listing !== listing) return;
    state.listing = { ...next, facts: [...facts, ...next.facts] };
    go({ item: next.facts[0]?.id ?? "" });
    /** @type {HTMLElement | undefined} */ (byId("list").querySelectorAll(".row")[facts.length - 1])?.focus();
  };
  fill("list",
    onFacts && listing.note && h("p.note", {}, listing.note),
    rows.length > 0 ? h("ul.card.rows", {}, ...rows.map((r) => h("li", {}, r))) : h("p.card.empty", {}, empty),
    onFacts && listing.more && h("button.more", { click: () => extend().catch((e) => toast(messageOf(e))) }, "Show more"));
}
