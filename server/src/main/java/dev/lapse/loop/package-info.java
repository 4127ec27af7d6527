/** What the engine's loop is made of: the host that it runs on, its background work, its timers and its end. */
@NullMarked
package dev.lapse.loop;

import org.jspecify.annotations.NullMarked;
