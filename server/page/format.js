// Numbers and times as the page writes them.
/** @import {Fact, Forecast} from "./api.js" */

const day = 86_400_000;

/** @param {number} share */
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** @param {number} points */
export const signed = (points) => (points < 0 ? "−" : "+") + Math.abs(points).toFixed(1);

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} time */
export const shortDate = (time) => new Date(time).toLocaleDateString("en", { day: "numeric", month: "short" });

/** @param {string} time */
export const date = (time) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });

/** @param {string} time */
export const dateTime = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/**
 * Says when a fact turns cold, by the server's clock.
 * @param {Fact} fact @param {Forecast} forecast
 */
export function outlook(fact, forecast) {
  if (fact.pinned) return "pinned";
  if (fact.expires_at && (!forecast.cold_at || Date.parse(fact.expires_at) < Date.parse(forecast.cold_at))) {
    return `expires ${shortDate(fact.expires_at)}`;
  }
  if (!forecast.cold_at) return "never cold";
  const days = Math.ceil((Date.parse(forecast.cold_at) - Date.parse(forecast.now)) / day - 0.01);
  return fact.tier === "cold" ? `cold since ${shortDate(forecast.cold_at)}` : `cold in ${counted(Math.max(days, 1), "day")}`;
}
