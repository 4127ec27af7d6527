/** What the engine needs from the world outside it, so that a test can stand in for all of it. */
@NullMarked
package dev.lapse.host;

import org.jspecify.annotations.NullMarked;
