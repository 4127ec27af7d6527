/** Servers, and the load generators that drive them. */
@NullMarked
package dev.lapse.bench.rig;

import org.jspecify.annotations.NullMarked;
