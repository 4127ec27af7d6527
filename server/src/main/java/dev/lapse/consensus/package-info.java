/** The replicated log that a quorum rests on, as an interface. The module {@code lapse-quorum} implements it. */
@NullMarked
package dev.lapse.consensus;

import org.jspecify.annotations.NullMarked;
