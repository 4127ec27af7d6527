/** Lists. */
@NullMarked
package dev.lapse.value.list;

import org.jspecify.annotations.NullMarked;
