// The server's types, and calls to it.

/**
 * @typedef {"hot" | "warm" | "cold"} Tier
 * @typedef {{level: string, name: string, of_project?: boolean, facts: number}} Owner
 * @typedef {{name: string, value: number, points: number, share: number}} Signal
 * @typedef {{id: string, text: string, title?: string, kind: string, category: string, tags: string[],
 *   attributes: Record<string, string>, author: string, time: string, source: string, thread: string, position?: number,
 *   first_line?: number, last_line?: number, pinned: boolean, relevance: number, tier: Tier, created_at: string,
 *   last_accessed: string, access_count: number, replaced_at?: string, expires_at?: string}} Fact
 * @typedef {{now: string, cold_at?: string, relevance: number[], from: string, until: string,
 *   hot_above: number, cold_below: number}} Forecast
 * @typedef {Fact & {score: number, signals?: Signal[], forecast: Forecast}} Preview
 * @typedef {{facts: Preview[], more: boolean, note?: string}} Listing
 * @typedef {{fact: Fact, forecast: Forecast, history: Fact[], sources: Fact[], drawn: Fact[]}} Inspection
 * @typedef {{action: string, context: string, result: string, fact: Fact}} Step
 * @typedef {{chunks?: Fact[], steps?: Step[]}} Thread
 * @typedef {{name: string, chunks: number, updated_at: string}} StoredDocument
 * @typedef {{name: string, objective: string, steps: number, updated_at: string}} Run
 * @typedef {{id: string, target: string, priority: string, message: string, context?: string, from?: string, raised_at: string}} Flag
 * @typedef {{bands: Record<Tier, number[]>, kinds: Record<string, number>, categories: Record<string, number>,
 *   documents: StoredDocument[] | null, runs: Run[] | null, flags: Flag[] | null, writable: boolean}} Overview
 * @typedef {{id: string, note?: string}} Change
 */

const tokenKey = "memory.token";

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(tokenKey, token.trim());

export const hasToken = () => Boolean(sessionStorage.getItem(tokenKey));

/**
 * Calls one of the page's routes for an owner.
 * @template Reply
 * @param {string} method
 * @param {string} route
 * @param {Owner} [owner]
 * @param {Record<string, string | boolean>} [fields]
 * @returns {Promise<Reply>}
 */
export async function call(method, route, owner, fields = {}) {
  if (owner) fields = { ...fields, level: owner.level, [owner.of_project ? "projectId" : `${owner.level}Id`]: owner.name };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/page/${route}${method === "GET" ? `?${query}` : ""}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` },
    body: method === "GET" ? null : JSON.stringify(fields),
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, problem.error);
}
