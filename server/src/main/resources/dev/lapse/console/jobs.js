// The running jobs: a page of the live keys under the counted prefixes, read again as often as the server can spare.

import {amend, choose, chosen, LAST_PAGE, WITHIN} from "./address.js";
import {ask, byId, clockTime, count, duration, element, fill} from "./common.js";

const PAGE_ROWS = 10;
const REFRESH_MILLIS = 1000;
const TYPING_MILLIS = 200;
const SOON_MILLIS = 5000;
const SLOW_MILLIS = 400;
const OLD_MILLIS = 3000;

/** About ten times what a step takes the server. The time until the answer would also count a pause or a slow network. */
const REST_MILLIS_PER_STEP = 1.5;

/** What the figures say of the jobs, or null while there is no list to keep up. */
let scope = null;

/** The request that the list is to answer, as text, and the last answer to it. */
let wanted = null;
let answer = null;

let rows = {jobs: [], seenAt: 0};
let loading = new AbortController();
let timer;
let typing;

/** The tallies are of the jobs and of the tiles, and are missing while a new prefix is being counted. */
export function showJobsOf(given) {
  scope = given;
  byId("jobs-prefix").textContent = scope.prefix ?? scope.prefixes.join(" ");
  arrange(true, false);
  follow();
}

/** Either there is no counted prefix, or the user may not know of any. */
export function showNoJobs(reason) {
  suspendJobs();
  byId("jobs-prefix").textContent = "";
  arrange(false, !reason);
  showRows([], reason);
}

/** Leaves the rows as they are, and has them read anew as soon as there are figures again. */
export function suspendJobs() {
  scope = wanted = null;
  stop();
}

function arrange(searchable, explainsPrefixes) {
  byId("search").hidden = !searchable;
  byId("within").hidden ||= !searchable;
  byId("listing").querySelector(".pager").hidden = !searchable;
  byId("listing").hidden = explainsPrefixes;
  byId("no-prefix").hidden = !explainsPrefixes;
}

function stop() {
  clearTimeout(timer);
  loading.abort();
  loading = new AbortController();
}

function request() {
  const {search, within, page} = chosen();
  return {db: scope.db, prefix: scope.prefix, search, within, offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS};
}

function follow() {
  if (!typing && byId("search").value !== chosen().search) {
    byId("search").value = chosen().search;
  }
  if (!scope) {
    return;
  }
  const subject = JSON.stringify([request(), scope.prefixes, scope.stale]);
  if (subject !== wanted) {
    wanted = subject;
    answer = null;
    load();
  }
  showSummary();
}

async function load() {
  stop();
  const {signal} = loading;
  if (answer && document.hidden) {
    timer = setTimeout(load, REFRESH_MILLIS);
    return;
  }
  if (!answer) {
    timer = setTimeout(() => showRows([], "Searching…"), SLOW_MILLIS);
  }
  const outcome = await ask("api/jobs", request(), signal).catch(error => ({error}));
  if (signal.aborted) {
    return;
  }
  clearTimeout(timer);
  timer = setTimeout(load, Math.max(REFRESH_MILLIS, REST_MILLIS_PER_STEP * (outcome.steps ?? 0)));
  const lastPage = Math.max(1, Math.ceil(outcome.found / PAGE_ROWS));
  if (outcome.error) {
    answer = {failed: true};
    showRows([], outcome.error.message);
  } else if (!outcome.cut && chosen().page > lastPage) {
    return amend({page: lastPage});
  } else {
    answer = outcome;
    showRows(outcome.jobs, outcome.jobs.length > 0 ? "" : nothingFound());
  }
  showSummary();
}

function nothingFound() {
  const {search, within} = chosen();
  if (scope.stale) {
    return "This replica is stale, so it cannot tell which jobs are running.";
  }
  if (search.trim()) {
    return "No job matches the search.";
  }
  const whose = countIn(scope.jobs) > 0 ? "No job that you may read" : "No job";
  return within ? `${whose} expires in ${WITHIN.get(within)}.` : `${whose} is running.`;
}

const countIn = tally => tally?.[{60: "dyingInMinute", 3600: "dyingInHour"}[chosen().within] ?? "live"];

function showRows(jobs, message) {
  rows = {jobs, seenAt: performance.now(), clock: Date.now()};
  byId("jobs-message").textContent = message;
  byId("jobs-message").hidden = !message;
  const cell = (className, text) => Object.assign(element("td", className, element("div", "", text)), {title: text});
  fill(byId("job-rows"), jobs.map(job => element("tr", job.exact ? "exact" : "",
    cell("data", job.key),
    job.owner === null ? cell("owner quiet", `(${job.type})`) : cell("owner data", job.owner),
    element("td", "number", element("span", "meter", element("span", "")), element("span", "left", "")))));
  countDown();
}

function showSummary() {
  const {page, within} = chosen();
  fill(byId("page"), [new Text([`Page ${count(page)}`, ...totals()].join(" · "))]);
  byId("within").hidden = !within;
  fill(byId("within"), [new Text(`Expire in ${WITHIN.get(within)} ×`)]);
  // A button that is disabled outright loses the focus. Until a page has come, there may be one after it.
  byId("previous").ariaDisabled = page === 1;
  byId("next").ariaDisabled = page === LAST_PAGE || Boolean(answer && !answer.cut && !(answer.found > page * PAGE_ROWS));
}

function totals() {
  const {search, within} = chosen();
  if (search.trim()) {
    return answer?.jobs
      ? [`${answer.cut ? "over " : ""}${count(answer.found)} ${answer.found === 1 ? "match" : "matches"}`]
      : [];
  }
  const jobs = countIn(scope.jobs);
  const others = within ? countIn(scope.tiles) - jobs : 0;
  return [
    jobs !== undefined && `${count(jobs)} ${within ? "due" : scope.stale ? "known" : "running"}`,
    others > 0 && `${count(others)} more outside the counted prefixes`,
  ].filter(Boolean);
}

/** Each bar is measured against the longest time on the page. */
function countDown() {
  const age = performance.now() - rows.seenAt;
  const longest = Math.max(1, ...rows.jobs.map(job => job.leftMillis));
  rows.jobs.forEach((job, index) => {
    const [meter, label] = byId("job-rows").rows[index].lastChild.children;
    const left = Math.max(0, job.leftMillis - age);
    meter.hidden = job.leftMillis < 0;
    meter.className = `meter ${left < SOON_MILLIS ? "lag" : "live"}`;
    meter.firstChild.style.width = `${100 * left / longest}%`;
    label.textContent = job.leftMillis < 0 ? "no deadline" : left > 0 ? duration(Math.ceil(left / 1000) * 1000) : "due";
  });
  fill(byId("as-of"), answer?.jobs && age > OLD_MILLIS ? [new Text(`as of ${clockTime(rows.clock)}`)] : []);
}

function search() {
  clearTimeout(typing);
  typing = null;
  if (byId("search").value !== chosen().search) {
    amend({search: byId("search").value, page: 1});
  } else if (scope) {
    load();
  }
}

function turnBy(pages) {
  return ({target}) => target.ariaDisabled === "true" || choose({page: chosen().page + pages});
}

byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MILLIS);
});
byId("search").addEventListener("keydown", ({key}) => key === "Enter" && search());
byId("within").addEventListener("click", () => {
  choose({within: null, page: 1});
  byId("jobs").focus({preventScroll: true});
});
byId("previous").addEventListener("click", turnBy(-1));
byId("next").addEventListener("click", turnBy(1));
addEventListener("hashchange", follow);
setInterval(countDown, 250);
