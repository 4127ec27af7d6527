/** The commands, one class for each family. */
@NullMarked
package dev.lapse.command;

import org.jspecify.annotations.NullMarked;
