/** An example: jobs that are guarded by locks which expire, and requeued from the expiry feed. */
@NullMarked
package dev.lapse.jobguard;

import org.jspecify.annotations.NullMarked;
