/** The databases and the rules of expiry: the gate that every lookup passes, and the effects that every change yields. */
@NullMarked
package dev.lapse.keyspace;

import org.jspecify.annotations.NullMarked;
