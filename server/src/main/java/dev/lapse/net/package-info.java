/** Netty: the listening sockets, the connections and the loop that turns an engine. */
@NullMarked
package dev.lapse.net;

import org.jspecify.annotations.NullMarked;
