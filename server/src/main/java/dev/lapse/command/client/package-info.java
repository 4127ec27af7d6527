/** The CLIENT command, and the invalidations of client-side caching. */
@NullMarked
package dev.lapse.command.client;

import org.jspecify.annotations.NullMarked;
