// A member's view of its quorum: who is in it, and how it commits.

import {byId, count, duration, element, fill, showFacts, status} from "./common.js";

const millis = micros => (micros < 10_000 ? `${(micros / 1000).toFixed(1)} ms` : duration(micros / 1000));

export function showQuorum({quorum, primary, trouble}) {
  byId("members").hidden = byId("quorum").hidden = byId("of-member").hidden = !quorum;
  byId("of-node").hidden = Boolean(quorum);
  if (!quorum) {
    return;
  }
  byId("quorum-name").textContent = quorum.name;
  byId("no-members").hidden = quorum.members.length > 0;
  fill(byId("member-rows"), quorum.members.map(member => memberRow(member, quorum, trouble)));
  showFacts(byId("quorum-rows"), [
    ["Can still lose", trouble ? "unknown" : spare(quorum.spareMembers)],
    ["Commit time", primary
      ? `${millis(quorum.medianCommitMicros)}, p99 ${millis(quorum.p99CommitMicros)}`
      : element("span", "quiet", "measured on the primary")],
    ["Elections", `${count(quorum.elections)} since this start`],
    ["Term", count(quorum.term)],
  ]);
}

const spare = members => (members > 0 ? `${count(members)} member${members === 1 ? "" : "s"}` : status("lag", "No member"));

/** A member that is cut off sees nobody commit, so it cannot tell who is down. */
function memberRow(member, quorum, trouble) {
  const isSelf = member.address === quorum.self;
  const role = member.address === quorum.primary ? element("strong", "", "Primary") : quorum.primary ? "Follower" : "–";
  const silence = trouble ? status("", "Unknown") : status("bad", `Silent for ${duration(member.silentMillis)}`);
  return element("tr", "",
    element("td", "data", member.address, isSelf ? element("span", "quiet", " (this)") : ""),
    element("td", "", role),
    element("td", "", member.up ? status("live", "Up") : silence),
    element("td", "", member.votes ? "Yes" : "Not yet"),
    element("td", member.lagEntries === 0 || trouble ? "number quiet" : "number", trouble ? "–" : count(member.lagEntries)));
}

export function quorumCautions({quorum, trouble}) {
  const silent = quorum?.members.filter(member => member.votes && !member.up).map(member => member.address) ?? [];
  return trouble || silent.length === 0 ? [] : [[
    `${silent.join(" and ")} ${silent.length === 1 ? "is" : "are"} silent.`,
    quorum.spareMembers > 0 ? "The quorum can lose another member." : "Writes stop if one more member is lost.",
  ]];
}
