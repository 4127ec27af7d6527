/** Sorted sets. */
@NullMarked
package dev.lapse.value.zset;

import org.jspecify.annotations.NullMarked;
