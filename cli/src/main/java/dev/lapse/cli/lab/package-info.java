/** Experiments that show what a replica does with expired keys. */
@NullMarked
package dev.lapse.cli.lab;

import org.jspecify.annotations.NullMarked;
