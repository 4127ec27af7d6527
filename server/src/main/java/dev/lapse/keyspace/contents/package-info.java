/** What a database holds, with no rule of expiry applied. */
@NullMarked
package dev.lapse.keyspace.contents;

import org.jspecify.annotations.NullMarked;
