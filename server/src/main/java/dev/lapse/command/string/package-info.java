/** The string commands. */
@NullMarked
package dev.lapse.command.string;

import org.jspecify.annotations.NullMarked;
