/** The data types. They know nothing of keys, clocks or clients. */
@NullMarked
package dev.lapse.value;

import org.jspecify.annotations.NullMarked;
