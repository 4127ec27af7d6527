/** The benchmark: a server beside a peer, on the same work. */
@NullMarked
package dev.lapse.bench;

import org.jspecify.annotations.NullMarked;
