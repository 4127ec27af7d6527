/** One database's storage: packed records in pages, the table that finds them and the index of their deadlines. */
@NullMarked
package dev.lapse.store;

import org.jspecify.annotations.NullMarked;
