/** Tables and sentences for a terminal. */
@NullMarked
package dev.lapse.cli.text;

import org.jspecify.annotations.NullMarked;
