/** Binary-safe strings, and Redis's ways of reading them as numbers and patterns. */
@NullMarked
package dev.lapse.bytes;

import org.jspecify.annotations.NullMarked;
