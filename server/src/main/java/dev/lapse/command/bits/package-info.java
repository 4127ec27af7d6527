/** The commands that treat a string as something else: a bitmap, a row of integers or a HyperLogLog. */
@NullMarked
package dev.lapse.command.bits;

import org.jspecify.annotations.NullMarked;
