// The right column: a fact, a document or a run.
/** @import {Fact, Inspection, Step, Thread} from "./api.js" */
/** @import {Child} from "./dom.js" */
import { actions, restore } from "./actions.js";
import { call } from "./api.js";
import { decayCurve, signalBars } from "./charts.js";
import { h, icon } from "./dom.js";
import { counted, date, dateTime, outlook, percent } from "./format.js";
import { go, state } from "./state.js";

const longText = 240;

/** @returns {Promise<Child[]>} */
export async function readDetails() {
  const { tab, item } = state.place;
  if (tab === "facts") return factDetails(await call("GET", "fact", state.owner, { id: item }));
  /** @type {Thread} */
  const { steps, chunks } = await call("GET", "thread", state.owner, tab === "runs" ? { run: item } : { document: item });
  return steps ? runDetails(item, steps) : documentDetails(item, chunks ?? []);
}

/** @param {Child[]} meta */
const topLine = (...meta) =>
  h("div.meta", {}, ...meta, h("button.plain", { id: "close", "aria-label": "Close", click: () => go({ item: "" }) }, icon("close")));

/** @param {string} title @param {string} aside @param {Child} content */
const section = (title, aside, content) => h("section", {}, h("h3", {}, title, h("span", {}, aside)), content);

/** @param {Inspection} inspection @returns {Child[]} */
function factDetails({ fact, forecast, history, sources, drawn }) {
  const hit = state.listing.facts.find((listed) => listed.id === fact.id);
  const long = fact.text.length > longText;
  return [
    h("header", {},
      topLine(
        fact.replaced_at ? h("span.badge", {}, "Replaced") : h(`span.badge.${fact.tier}`, {}, h("i.dot"), fact.tier),
        `${percent(fact.relevance)} relevant`, fact.category && h("span.tag", {}, fact.category)),
      fact.title && h("p.stored.quiet", {}, fact.title),
      h(long ? "p.stored.lead.long" : "p.stored.lead", { tabindex: long ? 0 : undefined }, fact.text),
      state.overview?.writable && actions(fact)),
    hit?.signals && section("Why it matched", `score ${percent(hit.score)}`, signalBars(hit.signals)),
    !fact.replaced_at && section("Decay", outlook(fact, forecast), decayCurve(fact, forecast)),
    history.length > 1 && section("History", "", h("ol.timeline", {}, ...history.map(version).reverse())),
    sources.length > 0 && section("Drawn from", "", related(sources)),
    drawn.length > 0 && section("Facts drawn from it", "", related(drawn)),
    section("About", "", properties(fact)),
  ];
}

/** @param {Fact} fact */
const link = (fact) =>
  h("button.link", { "data-key": fact.id, click: () => go(state.place.tab === "facts" ? { item: fact.id } : { tab: "facts", item: fact.id }) },
    h("span.stored.brief", {}, fact.text.slice(0, 2 * longText)));

/** @param {Fact[]} facts */
const related = (facts) => h("ul.timeline", {}, ...facts.map((fact) => h("li", {}, link(fact))));

/** @param {Fact} fact */
function version(fact) {
  if (!fact.replaced_at) return h("li.current", {}, link(fact), h("span.meta", {}, `since ${date(fact.time)}`));
  return h("li", {}, link(fact), h("span.meta", {},
    `${date(fact.time)} to ${date(fact.replaced_at)}`,
    state.overview?.writable && h("button.link", { "data-key": `restore:${fact.id}`, click: () => restore(fact) }, "Restore")));
}

/** @param {Fact} fact */
function properties(fact) {
  const used = fact.access_count > 0 ? `${counted(fact.access_count, "time")}, last on ${date(fact.last_accessed)}` : "never";
  const pairs = [
    ["Kind", fact.kind], ["Author", fact.author], ["Said", dateTime(fact.time)], ["Used", used],
    ["Expires", fact.expires_at && dateTime(fact.expires_at)], ["Tags", fact.tags.join(", ")],
    ["Source", fact.source], ["Thread", fact.thread], ...Object.entries(fact.attributes), ["Id", fact.id],
  ];
  return h("dl.properties", {}, ...pairs.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd.stored", {}, value)] : [])));
}

/** @param {string} name @param {Step[]} steps @returns {Child[]} */
function runDetails(name, steps) {
  const objective = steps.findLast((step) => step.fact.title)?.fact.title;
  return [
    h("header", {}, topLine(h("span.badge", {}, "Run"), counted(steps.length, "step")), h("p.stored.lead", {}, objective ?? name)),
    h("ol.timeline", {}, ...steps.map((step, i) => h(i === steps.length - 1 ? "li.current" : "li", {},
      h("span.meta", {}, `Step ${step.fact.position} · ${dateTime(step.fact.time)}`),
      link({ ...step.fact, text: step.action }),
      step.context && h("p.stored.quiet", {}, step.context),
      step.result && h("p.stored.quiet", {}, `→ ${step.result}`)))),
  ];
}

/** @param {string} name @param {Fact[]} chunks @returns {Child[]} */
function documentDetails(name, chunks) {
  return [
    h("header", {}, topLine(h("span.badge", {}, "Document"), counted(chunks.length, "chunk")), h("p.stored.lead", {}, name)),
    h("ol.timeline", {}, ...chunks.map((chunk) => h("li", {},
      h("span.meta", {}, `Lines ${chunk.first_line}–${chunk.last_line}`, chunk.category && h("span.tag", {}, chunk.category)),
      h("p.stored", {}, chunk.text)))),
  ];
}
