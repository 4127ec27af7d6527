/** Clients: their requests coming in, and their output going out through the commit point. */
@NullMarked
package dev.lapse.engine.client;

import org.jspecify.annotations.NullMarked;
