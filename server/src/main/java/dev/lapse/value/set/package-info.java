/** Sets. */
@NullMarked
package dev.lapse.value.set;

import org.jspecify.annotations.NullMarked;
