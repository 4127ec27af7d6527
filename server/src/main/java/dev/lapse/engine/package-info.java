/** The single-threaded heart of a server: its clients, the command table, and the turn in which commands run. */
@NullMarked
package dev.lapse.engine;

import org.jspecify.annotations.NullMarked;
