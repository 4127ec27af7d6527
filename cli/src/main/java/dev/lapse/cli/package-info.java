/** The {@code lapse} command. */
@NullMarked
package dev.lapse.cli;

import org.jspecify.annotations.NullMarked;
