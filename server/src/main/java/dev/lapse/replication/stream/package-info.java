/** What both ends of a link need: the stream's history, and a place for a snapshot in transit. */
@NullMarked
package dev.lapse.replication.stream;

import org.jspecify.annotations.NullMarked;
