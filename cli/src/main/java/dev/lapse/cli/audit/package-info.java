/** Finds the expired keys that a server or an RDB file still holds, and names the likely cause. */
@NullMarked
package dev.lapse.cli.audit;

import org.jspecify.annotations.NullMarked;
