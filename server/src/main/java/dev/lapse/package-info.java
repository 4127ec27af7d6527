/** The way in: {@link dev.lapse.Lapse} runs a server. The packages below it are internal. */
@NullMarked
package dev.lapse;

import org.jspecify.annotations.NullMarked;
