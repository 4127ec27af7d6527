/** Sorts the elements of a list, set or sorted set. */
@NullMarked
package dev.lapse.command.sort;

import org.jspecify.annotations.NullMarked;
