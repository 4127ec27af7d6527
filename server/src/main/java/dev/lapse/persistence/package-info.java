/** Keeps the dump and the append-only log up to date, and starts and stops the server with them. */
@NullMarked
package dev.lapse.persistence;

import org.jspecify.annotations.NullMarked;
