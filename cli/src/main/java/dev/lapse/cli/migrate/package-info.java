/** {@code lapse migrate}: makes another server the primary without losing a write. */
@NullMarked
package dev.lapse.cli.migrate;

import org.jspecify.annotations.NullMarked;
