/** The structures that several types are built of: packed lists, tables and trees in chunks. */
@NullMarked
package dev.lapse.value.layout;

import org.jspecify.annotations.NullMarked;
