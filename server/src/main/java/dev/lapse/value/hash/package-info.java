/** Hashes, whose fields may have deadlines. */
@NullMarked
package dev.lapse.value.hash;

import org.jspecify.annotations.NullMarked;
