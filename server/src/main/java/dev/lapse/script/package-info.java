/** Scripts and functions: their commands, what is loaded, and the rules for the commands that they call. */
@NullMarked
package dev.lapse.script;

import org.jspecify.annotations.NullMarked;
