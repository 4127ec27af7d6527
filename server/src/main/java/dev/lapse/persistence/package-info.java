/** Snapshots and the append-only log: taking them, keeping their files safe, and starting from them. */
@NullMarked
package dev.lapse.persistence;

import org.jspecify.annotations.NullMarked;
