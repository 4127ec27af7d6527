/** How a request is admitted and run, and how its changes reach those who wait for them. */
@NullMarked
package dev.lapse.engine.dispatch;

import org.jspecify.annotations.NullMarked;
