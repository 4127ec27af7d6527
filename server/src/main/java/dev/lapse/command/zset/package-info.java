/** Sorted-set commands. */
@NullMarked
package dev.lapse.command.zset;

import org.jspecify.annotations.NullMarked;
