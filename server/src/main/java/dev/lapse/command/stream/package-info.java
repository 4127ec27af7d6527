/** The commands on streams and their consumer groups. */
@NullMarked
package dev.lapse.command.stream;

import org.jspecify.annotations.NullMarked;
