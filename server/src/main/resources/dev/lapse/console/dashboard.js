// Asks the server for its figures every second. What is chosen lives in the address, so a view can be passed on.

import {showCharts} from "./charts.js";
import {ask, byId, count, duration, element, fill, query} from "./common.js";
import {showJobsOf, showNoJobs} from "./jobs.js";
import {showFailure, showStatus} from "./status.js";

const REFRESH_MILLIS = 1000;
const PATIENCE_MILLIS = 5000;
const RANGE_MINUTES = [1, 5, 15];
const KEPT_SAMPLES = 15 * 60;
const NO_KEYS = {live: 0, ghosts: 0, dyingInMinute: 0, dyingInHour: 0};

/** The history that has been fetched, and of which server run, database and prefix it is. */
let fetched = {of: null, samples: []};
let newestRefresh = 0;
let lastHeardMillis = 0;
let timer;

/** A prefix of null is the whole database. */
function chosen() {
  const given = new URLSearchParams(location.hash.slice(1));
  const minutes = RANGE_MINUTES.find(range => range === Number(given.get("minutes"))) ?? 5;
  return {db: Number(given.get("db")) || 0, prefix: given.get("prefix"), minutes};
}

function choose(change) {
  location.hash = query({...chosen(), ...change});
}

async function refresh() {
  clearTimeout(timer);
  const thisRefresh = ++newestRefresh;
  const choice = chosen();
  const outcome = document.hidden ? null : await fetchState(choice).catch(error => ({error}));
  if (thisRefresh !== newestRefresh) {
    return;
  }
  timer = setTimeout(refresh, REFRESH_MILLIS);
  if (outcome?.error) {
    showFailure(outcome.error, lastHeardMillis);
  } else if (outcome) {
    fetched = outcome.history;
    lastHeardMillis = Date.now();
    show(outcome.state, choice);
  }
}

/** Asks only for the samples that are new, and for all of them if those in hand turn out to be of something else. */
async function fetchState({db, prefix}) {
  const stateAfter = after => ask("api/state", {db, prefix, after}, PATIENCE_MILLIS);
  const subject = state => JSON.stringify([state.runId, db, state.prefixes?.includes(prefix) ? prefix : null]);
  let older = fetched.samples;
  let state = await stateAfter(older.at(-1)?.uptimeMillis ?? null);
  if (older.length > 0 && subject(state) !== fetched.of) {
    older = [];
    state = await stateAfter(null);
  }
  return {state, history: {of: subject(state), samples: [...older, ...state.history].slice(-KEPT_SAMPLES)}};
}

function show(state, choice) {
  const prefixes = state.prefixes ?? [];
  const prefix = prefixes.includes(choice.prefix) ? choice.prefix : null;
  const database = state.databases.find(({db}) => db === choice.db);
  const under = name => (database ? database.prefixes.find(counted => counted.prefix === name) : NO_KEYS);
  showStatus(state);
  showChoices(state, {...choice, prefix});
  const tally = prefix === null ? database ?? NO_KEYS : under(prefix);
  showTiles(tally, choice.db, prefix);
  showCounts(state);
  // The charts end in the present, so that their legends agree with the tiles.
  const present = {...fetched.samples.at(-1), uptimeMillis: state.uptimeMillis, live: tally?.live, ghosts: tally?.ghosts,
    ghostBytes: database?.ghostBytes ?? 0};
  showCharts([...fetched.samples, present], state, choice.minutes * 60);
  if (prefixes.length === 0) {
    showNoJobs(Boolean(state.prefixes));
  } else {
    showJobsOf(choice.db, prefix ?? prefixes[0], under(prefix ?? prefixes[0])?.live ?? null);
  }
}

function showChoices(state, choice) {
  const indexes = [...new Set([...state.databases.map(({db}) => db), choice.db])];
  const menu = byId("database");
  // Any change to a menu that is open would close it.
  if ([...menu.options].map(option => option.value).join() !== indexes.join() || Number(menu.value) !== choice.db) {
    menu.replaceChildren(...indexes.map(db => new Option(`Database ${db}`, db, false, db === choice.db)));
  }
  const button = (label, change) => {
    const made = element("button", "", label);
    made.value = JSON.stringify(change);
    made.ariaPressed = Object.entries(change).every(([name, value]) => choice[name] === value);
    return made;
  };
  fill(byId("prefixes"), [null, ...state.prefixes ?? []].map(prefix => button(prefix ?? "All keys", {prefix})));
  fill(byId("ranges"), RANGE_MINUTES.map(minutes => button(`${minutes} min`, {minutes})));
}

/** There is no tally while a new prefix is being counted. */
function showTiles(tally, db, prefix) {
  const texts = {
    "live": tally && count(tally.live),
    "ghosts": tally && count(tally.ghosts),
    "minute": tally && count(tally.dyingInMinute),
    "hour": tally && count(tally.dyingInHour),
    "live-note": tally ? (prefix === null ? `in database ${db}` : `under ${prefix}`) : "not counted yet",
    "ghosts-note": tally?.ghosts && prefix === null
      ? `the oldest died ${duration(tally.oldestGhostAgeMillis)} ago`
      : "dead, still stored",
  };
  Object.entries(texts).forEach(([id, text]) => fill(byId(id), [new Text(text ?? "–")]));
}

function showCounts(state) {
  const cell = number => element("td", number === 0 ? "number quiet" : "number", count(number));
  const row = (className, name, tally) =>
    element("tr", "", element("td", className, name), cell(tally.live), cell(tally.ghosts));
  fill(byId("count-rows"), state.databases.flatMap(database => [
    row("database", `Database ${database.db}`, database),
    ...database.prefixes.map(counted => row("data", counted.prefix, counted)),
  ]));
}

document.querySelector("nav").addEventListener("click", ({target}) => {
  if (target.matches("button")) {
    choose(JSON.parse(target.value));
  }
});
byId("database").addEventListener("change", ({target}) => choose({db: target.value}));
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
refresh();
