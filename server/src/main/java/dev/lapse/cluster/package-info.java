/** A quorum as a shard of a cluster: who owns which slots, where requests go, and how slots move. */
@NullMarked
package dev.lapse.cluster;

import org.jspecify.annotations.NullMarked;
