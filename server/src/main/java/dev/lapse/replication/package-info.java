/** Redis's replication protocol in both directions: this node's role, its commands, and what it reports. */
@NullMarked
package dev.lapse.replication;

import org.jspecify.annotations.NullMarked;
