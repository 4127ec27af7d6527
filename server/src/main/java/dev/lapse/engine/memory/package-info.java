/** What fits in memory, and how room is made. */
@NullMarked
package dev.lapse.engine.memory;

import org.jspecify.annotations.NullMarked;
