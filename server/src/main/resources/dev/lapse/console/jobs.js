// The running jobs: a page of the live keys under one prefix, read again as often as the server can spare.

import {ask, byId, count, duration, element, fill} from "./common.js";

const PAGE_ROWS = 10;
const REFRESH_MILLIS = 1000;
const TYPING_MILLIS = 200;
const SOON_MILLIS = 5000;

/** A page that was slow to find waits this many times as long before it is looked for again. */
const REST_FACTOR = 10;

let scope = null;
let liveKeys = null;
let jobs = [];
let pageCursors = [0];
let nextCursor = 0;
let timer;

/** Counts the loads, so that one that has been overtaken stops asking. */
let newestLoad = 0;

export function showJobsOf(db, prefix, live) {
  liveKeys = live;
  if (scope?.db !== db || scope?.prefix !== prefix) {
    scope = {db, prefix};
    byId("jobs-prefix").textContent = prefix;
    arrange(true, false);
    turnTo([0]);
  }
  showPager();
}

/** Either there is no counted prefix, or the user may not know of any. */
export function showNoJobs(mayKnow) {
  scope = null;
  stop();
  byId("jobs-prefix").textContent = "";
  arrange(false, mayKnow);
  showRows([], "Your user may not run KEYCOUNT, so prefixes and their keys are hidden.");
}

function arrange(searchable, explainsPrefixes) {
  byId("search").hidden = !searchable;
  byId("listing").querySelector(".pager").hidden = !searchable;
  byId("listing").hidden = explainsPrefixes;
  byId("no-prefix").hidden = !explainsPrefixes;
}

function stop() {
  clearTimeout(timer);
  return ++newestLoad;
}

function turnTo(cursors, delayMillis = 0) {
  stop();
  pageCursors = cursors;
  nextCursor = 0;
  showPager();
  timer = setTimeout(load, delayMillis, true);
}

async function load(isNewPage) {
  const thisLoad = stop();
  const isWanted = () => thisLoad === newestLoad;
  const started = performance.now();
  if (isNewPage || !document.hidden) {
    const page = await findPage(isWanted, isNewPage).catch(error => ({found: [], cursor: 0, message: error.message}));
    if (!isWanted()) {
      return;
    }
    if (page.found.length === 0 && !page.message && pageCursors.length > 1) {
      return turnTo(pageCursors.slice(0, -1));
    }
    nextCursor = page.cursor;
    showRows(page.found, page.message ?? (page.found.length > 0 ? "" : nothingFound()));
    showPager();
  }
  timer = setTimeout(load, Math.max(REFRESH_MILLIS, REST_FACTOR * (performance.now() - started)), false);
}

/** The server looks at a bounded number of keys for each request, so a page can take several. */
async function findPage(isWanted, showsProgress) {
  const found = [];
  let cursor = pageCursors.at(-1);
  do {
    const part = await ask("api/jobs", {...scope, search: byId("search").value, cursor, limit: PAGE_ROWS - found.length}, 30000);
    found.push(...part.jobs.map(job => ({...job, seenAt: performance.now()})));
    cursor = part.cursor;
    if (showsProgress && isWanted()) {
      showRows(found, `Searching… ${Math.floor(part.progress * 100)}%`);
    }
  } while (cursor !== 0 && found.length < PAGE_ROWS && isWanted());
  return {found, cursor};
}

function nothingFound() {
  if (byId("search").value) {
    return "No job matches the search.";
  }
  return liveKeys > 0 ? "No job that you may read is running." : "No job is running.";
}

function showRows(found, message) {
  jobs = found.toSorted((one, other) => one.key.localeCompare(other.key, "en", {numeric: true}));
  byId("jobs-message").textContent = message;
  byId("jobs-message").hidden = !message;
  fill(byId("job-rows"), jobs.map(job => element("tr", "",
    element("td", "data", job.key),
    job.owner === null ? element("td", "owner quiet", `(${job.type})`) : element("td", "owner data", job.owner),
    element("td", "number", element("span", "meter", element("span", "")), element("span", "left", "")))));
  countDown();
}

function showPager() {
  const total = liveKeys === null || byId("search").value ? "" : ` · ${count(liveKeys)} running`;
  byId("page").textContent = `Page ${pageCursors.length}${total}`;
  byId("previous").disabled = pageCursors.length === 1;
  byId("next").disabled = nextCursor === 0;
}

/** Each bar is measured against the longest time on the page. */
function countDown() {
  const longest = Math.max(1, ...jobs.map(job => job.leftMillis));
  jobs.forEach((job, index) => {
    const [meter, label] = byId("job-rows").rows[index].lastChild.children;
    const left = Math.max(0, job.leftMillis - (performance.now() - job.seenAt));
    meter.hidden = job.leftMillis < 0;
    meter.className = `meter ${left < SOON_MILLIS ? "lag" : "live"}`;
    meter.firstChild.style.width = `${100 * left / longest}%`;
    label.textContent = job.leftMillis < 0 ? "no deadline" : left > 0 ? duration(Math.ceil(left / 1000) * 1000) : "due";
  });
}

byId("search").addEventListener("input", () => turnTo([0], TYPING_MILLIS));
byId("previous").addEventListener("click", () => turnTo(pageCursors.slice(0, -1)));
byId("next").addEventListener("click", () => turnTo([...pageCursors, nextCursor]));
setInterval(countDown, 250);
