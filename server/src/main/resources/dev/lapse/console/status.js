// How the node is doing: its role, its link and its clock, and the warnings that follow from them.

import {clusterCautions, showCluster} from "./cluster.js";
import {byId, bytes, clockTime, count, duration, element, fill, showFacts, status} from "./common.js";
import {quorumCautions, showQuorum} from "./quorum.js";

const SKEW_MILLIS = 1000;

const seconds = number => (number < 1 ? "under 1 s" : duration(number * 1000));

/** Returns whether the figures are not to be relied on. A note, like a warning, is a gist and its detail. */
export function showStatus(state, notes) {
  const role = state.primary ? "Primary" : !state.quorum ? "Replica" : state.quorum.primary ? "Follower" : "Member";
  document.title = `Lapse ${role.toLowerCase()} :${state.port}`;
  byId("role").hidden = false;
  byId("role").textContent = role;
  byId("identity").textContent =
    `${location.hostname}:${state.port} · version ${state.version} · ${state.expiryMode} expiry`;
  const rows = [["Role", state.link ? `Replica of ${state.link.primary}` : role], ...linkRows(state),
    ...replicaRows(state), ["Clock offset", clockOffset(state)], ...loadRows(state)];
  showFacts(byId("node"), rows);
  showQuorum(state);
  showCluster(state);
  const stale = staleness(state);
  show(state.trouble ? "Out of touch" : stale ? "Stale" : "Live", stale,
    [...quorumCautions(state), ...clusterCautions(state), ...cautions(state), ...notes]);
  return Boolean(stale);
}

export function showFailure(error, lastHeardMillis) {
  const since = lastHeardMillis ? `What you see is from ${clockTime(lastHeardMillis)}. ` : "";
  if (error.status === 401) {
    // The browser asks for the password when it loads the page itself.
    show("Logged out", ["The server asks you to log in.", since, element("button", "log-in", "Log in")], []);
  } else {
    show(error.status ? "Refused" : "Offline", [error.message, `${since}The page keeps trying.`], []);
  }
}

function show(freshness, stale, cautions) {
  const warning = tone => ([gist, ...detail]) =>
    element("p", `warning ${tone}`, element("strong", "", gist), " ", ...detail);
  fill(byId("warnings"), [...(stale ? [stale] : []).map(warning("bad")), ...cautions.map(warning("lag"))]);
  byId("freshness").textContent = freshness;
  byId("freshness").className = `state ${stale ? "bad" : "live"}`;
  document.body.classList.toggle("stale", Boolean(stale));
}

function staleness({link, readiness, trouble}) {
  const effect = "Jobs that started since are missing, and jobs that were renewed look expired.";
  if (trouble) {
    return ["There are no figures.", `Cannot tell what is current: ${trouble}.`];
  }
  if (readiness === "loading") {
    return ["These figures are incomplete.", "The server is loading its data."];
  }
  if (link?.stopCause) {
    return ["These figures are stale.", `This replica has stopped following its primary: ${link.stopCause}. ${effect}`];
  }
  if (link && !link.up) {
    const how = link.downSeconds < 0 ? "has not come up yet" : `has been down for ${seconds(link.downSeconds)}`;
    const cause = link.error ? `: ${link.error.replace(/\.$/, "")}` : "";
    return ["These figures are stale.", `The link to the primary at ${link.primary} ${how}${cause}. ${effect}`];
  }
  if (link?.staleCause) {
    const age = link.stalenessMillis ? `was last in step ${duration(link.stalenessMillis)} ago` : "is not in step yet";
    return ["These figures are stale.", `This replica ${age}: ${link.staleCause}. ${effect}`];
  }
  return null;
}

function cautions(state) {
  return [
    state.link?.up && state.link.stalenessCaveat &&
      ["A stalled link may show late.", `This replica goes by its primary's pings, because ${state.link.stalenessCaveat}`],
    state.diskFailing && ["Writes are refused.", "The server cannot save them; its log has the cause."],
    state.link && state.clockSource === "denied" &&
      ["This replica goes by its own clock.", "The primary does not allow it TIME, so a held lock may look free."],
    state.link && Math.abs(state.clockOffsetMillis) >= SKEW_MILLIS &&
      [`The clocks differ by ${duration(Math.abs(state.clockOffsetMillis))}.`,
        "This replica goes by the primary's, so its figures hold. Check the time service on both machines."],
    state.quorum && !state.trouble && Math.abs(state.clockOffsetMillis) >= SKEW_MILLIS &&
      [`This machine's clock is ${duration(Math.abs(state.clockOffsetMillis))} from the quorum's.`,
        "Deadlines go by the quorum's, so the figures hold. Check the time service on every member."],
  ].filter(Boolean);
}

function linkRows({link}) {
  if (!link) {
    return [];
  }
  const inStep = ["Last in step", link.stalenessMillis === undefined ? "never" : `${duration(link.stalenessMillis)} ago`];
  if (link.stopCause || !link.up) {
    return [["Link", status("bad", link.stopCause ? "Stopped" : "Down")], inStep];
  }
  return [
    ["Link", link.staleCause ? status("bad", "Up, but behind") : status("live", "Up")],
    inStep,
    ["Still to apply", bytes(link.unappliedBytes)],
  ];
}

function replicaRows({link, quorum, replicas}) {
  const lag = replica => `${bytes(replica.lagBytes)} behind, ${seconds(replica.lagSeconds)} ago`;
  return (link || quorum) && replicas.length === 0 ? [] : [
    ["Replicas", replicas.length === 0 ? "none" : count(replicas.length)],
    ...replicas.map(replica => [replica.address, replica.online ? lag(replica) : status("lag", "Syncing")]),
  ];
}

function clockOffset({link, quorum, clockOffsetMillis: offset, clockSource}) {
  if (link && clockSource !== "primary") {
    return "unknown, own clock in use";
  }
  if (offset === 0) {
    return "0 ms";
  }
  const whose = quorum ? "to the quorum's" : link ? "to the primary's" : "inherited";
  return `${offset < 0 ? "−" : "+"}${duration(Math.abs(offset))} ${whose}`;
}

function loadRows(state) {
  return [
    ["Memory", bytes(state.usedBytes) + (state.maxBytes > 0 ? ` of ${bytes(state.maxBytes)}` : "")],
    ["Clients", count(state.clients)],
    ["Uptime", seconds(Math.floor(state.uptimeMillis / 1000))],
  ];
}

byId("warnings").addEventListener("click", ({target}) => target.matches(".log-in") && location.reload());
