// What is chosen lives in the page's address, so that a view can be passed on.

import {query} from "./common.js";

export const RANGE_MINUTES = [1, 5, 15];
export const WITHIN = new Map([[60, "a minute"], [3600, "an hour"]]);
export const LAST_PAGE = 10000;

const DEFAULTS = {db: "0", prefix: null, minutes: 5, within: null, search: "", page: 1};

/** A prefix of null is the whole database. The database is left as text, for the server to judge. */
export function chosen() {
  const given = new URLSearchParams(location.hash.slice(1));
  const oneOf = (name, values) => values.find(value => value === Number(given.get(name))) ?? DEFAULTS[name];
  return {
    db: given.get("db") || DEFAULTS.db,
    prefix: given.get("prefix"),
    minutes: oneOf("minutes", RANGE_MINUTES),
    within: oneOf("within", [...WITHIN.keys()]),
    search: given.get("search") ?? DEFAULTS.search,
    page: Math.min(LAST_PAGE, Math.max(1, Number.parseInt(given.get("page")) || DEFAULTS.page)),
  };
}

export function addressWith(change) {
  const choices = Object.entries({...chosen(), ...change}).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#${query(Object.fromEntries(choices))}`;
}

export function choose(change) {
  history.pushState(null, "", addressWith(change));
  dispatchEvent(new Event("hashchange"));
}

/** For a change that the browser's Back should not stop at. */
export function amend(change) {
  history.replaceState(null, "", addressWith(change));
  dispatchEvent(new Event("hashchange"));
}
