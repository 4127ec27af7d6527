/** The commands on hashes and on the deadlines of their fields. */
@NullMarked
package dev.lapse.command.hash;

import org.jspecify.annotations.NullMarked;
