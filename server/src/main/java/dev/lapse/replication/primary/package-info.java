/** Being followed: full syncs, feeding the stream to replicas, and their acknowledgements. */
@NullMarked
package dev.lapse.replication.primary;

import org.jspecify.annotations.NullMarked;
