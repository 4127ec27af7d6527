/** The commands on keys of any type, their deadlines and their databases. */
@NullMarked
package dev.lapse.command.keys;

import org.jspecify.annotations.NullMarked;
