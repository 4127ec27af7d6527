// Asks the server for its figures every second, and shows those of the chosen database and prefix.

import {addressWith, choose, chosen, RANGE_MINUTES} from "./address.js";
import {showCharts} from "./charts.js";
import {ask, byId, count, duration, element, fill} from "./common.js";
import {showJobsOf, showNoJobs, suspendJobs} from "./jobs.js";
import {showFailure, showStatus} from "./status.js";

const REFRESH_MILLIS = 1000;
const PATIENCE_MILLIS = 5000;
const KEPT_SAMPLES = 15 * 60;
const NO_KEYS = {live: 0, ghosts: 0, dyingInMinute: 0, dyingInHour: 0};

/** The history that has been fetched, and of which server run, database and prefix it is. */
let fetched = {of: null, samples: []};
let newestRefresh = 0;
let lastHeardMillis = 0;
let timer;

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
    suspendJobs();
    showFailure(outcome.error, lastHeardMillis);
  } else if (outcome) {
    fetched = outcome.history;
    lastHeardMillis = Date.now();
    show(outcome.state, choice);
  }
}

/** Asks only for the samples that are new, and for all of them if those in hand turn out to be of something else. */
async function fetchState({db, prefix}) {
  const stateAfter = after => ask("api/state", {db, prefix, after}, AbortSignal.timeout(PATIENCE_MILLIS));
  const subject = state => JSON.stringify([state.runId, state.db, state.prefix]);
  let older = fetched.samples;
  let state = await stateAfter(older.at(-1)?.uptimeMillis ?? null);
  if (older.length > 0 && subject(state) !== fetched.of) {
    older = [];
    state = await stateAfter(null);
  }
  return {state, history: {of: subject(state), samples: [...older, ...state.history].slice(-KEPT_SAMPLES)}};
}

function show(state, choice) {
  const {db, prefix, prefixes} = state;
  const database = state.databases.find(candidate => candidate.db === db);
  const stale = showStatus(state, [...addressNotes(state, choice), ...patternHints(state)]);
  showChoices(state, {...choice, db, prefix});
  showCounts(state);
  if (state.trouble) {
    showTiles(undefined, db, prefix, "unknown");
    showCharts([{uptimeMillis: state.uptimeMillis}], state, choice.minutes * 60);
    showNoJobs("This member cannot tell which jobs are running.");
    return;
  }
  const tally = prefix === null ? database ?? NO_KEYS : tallyUnder([prefix], database);
  showTiles(tally, db, prefix, "not counted yet");
  // The charts end in the present, so that their legends agree with the tiles.
  const present = stale ? {} : {...fetched.samples.at(-1), live: tally?.live, ghosts: tally?.ghosts,
    ghostBytes: database?.ghostBytes ?? 0};
  showCharts([...fetched.samples, {...present, uptimeMillis: state.uptimeMillis}], state, choice.minutes * 60);
  if (!prefixes?.length) {
    showNoJobs(prefixes ? "" : "Your user may not run KEYCOUNT, so prefixes and their keys are hidden.");
  } else {
    const jobs = prefix === null ? tallyUnder(state.outermostPrefixes, database) : tally;
    showJobsOf({db, prefix, prefixes, stale, jobs, tiles: tally});
  }
}

/** Of prefixes that do not overlap. There is none while a new prefix is being counted. */
function tallyUnder(prefixes, database) {
  const tallies = prefixes.map(name => (database ? database.prefixes.find(({prefix}) => prefix === name) : NO_KEYS));
  const sum = field => [field, tallies.reduce((total, tally) => total + tally[field], 0)];
  return tallies.includes(undefined) ? undefined : Object.fromEntries(Object.keys(NO_KEYS).map(sum));
}

function addressNotes(state, choice) {
  return [
    choice.db !== String(state.db) && [`There is no database ${choice.db}.`,
      `This server has 0 to ${state.databaseCount - 1}, and you are looking at database 0.`],
    choice.prefix !== null && state.prefix === null && (state.prefixes && !state.prefixes.includes(choice.prefix)
      ? [`The prefix ${choice.prefix} is not counted.`, "You are looking at all keys. The setting is counted-prefixes."]
      : [`Your user may not count the prefix ${choice.prefix} here.`, "You are looking at all keys."]),
  ].filter(Boolean);
}

/** A prefix that has keys is meant as it stands. */
function patternHints(state) {
  const used = state.databases.flatMap(database => database.prefixes).filter(({live, ghosts}) => live + ghosts > 0);
  return (state.trouble ? [] : state.prefixes ?? [])
    .filter(name => /[*?[]/.test(name) && !used.some(({prefix}) => prefix === name))
    .map(name => {
      const start = name.split(/[*?[]/)[0];
      return [`The counted prefix ${name} looks like a pattern.`,
        `It counts only keys that begin with exactly these characters.${start && ` Try ${start} in its place.`}`];
    });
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

/** There is no tally while a new prefix is being counted, or a member is out of touch. */
function showTiles(tally, db, prefix, withoutTally) {
  const texts = {
    "live": tally && count(tally.live),
    "ghosts": tally && count(tally.ghosts),
    "minute": tally && count(tally.dyingInMinute),
    "hour": tally && count(tally.dyingInHour),
    "live-note": tally ? (prefix === null ? `in database ${db}` : `under ${prefix}`) : withoutTally,
    "ghosts-note": tally?.ghosts && prefix === null
      ? `the oldest died ${duration(tally.oldestGhostAgeMillis)} ago`
      : "dead, still stored",
  };
  Object.entries(texts).forEach(([id, text]) => fill(byId(id), [new Text(text ?? "–")]));
  document.querySelectorAll("a.tile").forEach(tile => tile.setAttribute("href", addressWith(dueIn(tile))));
}

const dueIn = tile => ({within: Number(tile.dataset.within), search: "", page: 1});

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
    const change = JSON.parse(target.value);
    choose("prefix" in change ? {...change, db: byId("database").value, page: 1} : change);
  }
});
document.querySelectorAll("a.tile").forEach(tile => tile.addEventListener("click", event => {
  if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    choose(dueIn(tile));
    byId("jobs").focus({preventScroll: true});
    byId("jobs").scrollIntoView({block: "center"});
  }
}));
byId("database").addEventListener("change", ({target}) => choose({db: target.value, page: 1}));
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
refresh();
