/** The rules of expiry: what a lookup finds, and when dead keys go. */
@NullMarked
package dev.lapse.keyspace.expiry;

import org.jspecify.annotations.NullMarked;
