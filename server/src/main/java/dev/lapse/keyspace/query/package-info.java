/** Questions about many keys at once: how many there are, which, and which are due first. */
@NullMarked
package dev.lapse.keyspace.query;

import org.jspecify.annotations.NullMarked;
