/** Strings, and the bitmaps and HyperLogLogs that they can hold. */
@NullMarked
package dev.lapse.value.string;

import org.jspecify.annotations.NullMarked;
