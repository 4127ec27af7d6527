/** Streams and their consumer groups. */
@NullMarked
package dev.lapse.value.stream;

import org.jspecify.annotations.NullMarked;
