/** A member of a quorum: it leads or follows through a replicated log, and tells only of what is committed. */
@NullMarked
package dev.lapse.quorum;

import org.jspecify.annotations.NullMarked;
