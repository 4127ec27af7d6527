/** Following: the link to the primary, phase by phase, and the primary's time. */
@NullMarked
package dev.lapse.replication.replica;

import org.jspecify.annotations.NullMarked;
