/** Taking a snapshot while clients are served, and loading one: for the dump, the log and a full sync. */
@NullMarked
package dev.lapse.persistence.snapshot;

import org.jspecify.annotations.NullMarked;
