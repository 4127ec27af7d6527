/** The sequence of changes, as the commands that repeat them, for the log and the replicas. */
@NullMarked
package dev.lapse.journal;

import org.jspecify.annotations.NullMarked;
