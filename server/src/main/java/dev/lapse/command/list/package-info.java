/** List commands. */
@NullMarked
package dev.lapse.command.list;

import org.jspecify.annotations.NullMarked;
