/** The RDB format, as snapshots and {@code DUMP} payloads use it. It knows nothing of files, clocks or the keyspace. */
@NullMarked
package dev.lapse.rdb;

import org.jspecify.annotations.NullMarked;
