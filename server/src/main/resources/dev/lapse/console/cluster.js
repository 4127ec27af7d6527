// A shard's view of its cluster: the shards, and the sums of their counts.

import {byId, count, element, fill, status} from "./common.js";

const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function showCluster({cluster, prefixes = [], primary}) {
  byId("shards").hidden = byId("of-shard").hidden = !cluster;
  if (!cluster) {
    return;
  }
  const shards = [...cluster.shards].sort((one, other) => firstSlot(one) - firstSlot(other));
  fill(byId("shard-heads"), [
    element("th", "", "Primary"), element("th", "", "State"),
    element("th", "number", "Slots"), element("th", "number", "Live keys"),
    ...prefixes.map(prefix => element("th", "number", element("code", "", prefix))),
  ]);
  fill(byId("shard-rows"), shards.map(shardRow));
  const sums = [shards.map(shard => shard.live),
    ...prefixes.map((_, index) => shards.map(shard => shard.liveByPrefix[index]))];
  fill(byId("shard-sums"), [
    element("td", "", "Cluster"),
    element("td", "", shards.some(shard => shard.live === null) ? status("bad", "Incomplete") : plural(shards.length, "shard")),
    element("td", "number", count(shards.reduce((sum, shard) => sum + shard.slots, 0))),
    ...sums.map(sumCell),
  ]);
  byId("move").hidden = cluster.movingSlots === 0;
  // Only the primary knows how far the copy has come.
  byId("move").textContent = `This shard is giving ${plural(cluster.movingSlots, "slot")} to another` +
    `${primary ? `: ${cluster.movePercentage}% copied` : ""}. The sums may be off for a moment when they change hands.`;
}

const firstSlot = shard => (shard.slots === 0 ? Number.MAX_SAFE_INTEGER : parseInt(shard.ranges, 10));

function shardRow(shard) {
  const slots = element("td", "number", count(shard.slots));
  slots.title = shard.ranges;
  return element("tr", "",
    element("td", "data", shard.primary, shard.own ? element("span", "quiet", " (this shard)") : ""),
    element("td", "", shard.live === null ? status("bad", "No answer")
      : status(shard.membersUp < shard.members ? "lag" : "live", `${shard.membersUp} of ${shard.members} up`)),
    slots,
    ...[shard.live, ...shard.liveByPrefix].map(live =>
      live === null ? element("td", "number quiet", "–") : element("td", "number", count(live))));
}

/** A shard that is silent, or does not count a prefix, leaves a lower bound. */
function sumCell(counts) {
  const sum = count(counts.reduce((total, live) => total + (live ?? 0), 0));
  return element("td", "number", counts.includes(null) ? element("span", "quiet", "at least ") : "", sum);
}

export function clusterCautions({cluster}) {
  const silent = cluster?.shards.filter(shard => shard.live === null).map(shard => shard.primary) ?? [];
  return silent.length === 0 ? [] : [[
    silent.length === 1 ? `The shard of ${silent[0]} does not answer.` : `The shards of ${silent.join(" and ")} do not answer.`,
    "The cluster's sums are incomplete. This shard goes on serving its own slots.",
  ]];
}
