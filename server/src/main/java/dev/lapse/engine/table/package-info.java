/** The command table: what each command is called, takes and may do. */
@NullMarked
package dev.lapse.engine.table;

import org.jspecify.annotations.NullMarked;
