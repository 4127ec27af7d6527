/** The commands on connections and on the server itself. */
@NullMarked
package dev.lapse.command.server;

import org.jspecify.annotations.NullMarked;
