/** The commands on sets. */
@NullMarked
package dev.lapse.command.set;

import org.jspecify.annotations.NullMarked;
