/** Which key goes when memory is short. */
@NullMarked
package dev.lapse.keyspace.eviction;

import org.jspecify.annotations.NullMarked;
