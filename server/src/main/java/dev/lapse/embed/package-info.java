/** The relay through which tests and the lab hold, cut or delay a replication link. */
@NullMarked
package dev.lapse.embed;

import org.jspecify.annotations.NullMarked;
