/** The commands on streams and their consumer groups, and the stream that records expiries. */
@NullMarked
package dev.lapse.command.stream;

import org.jspecify.annotations.NullMarked;
