/** Pieces for experiments and tests that run servers side by side on one machine. */
@NullMarked
package dev.lapse.embed;

import org.jspecify.annotations.NullMarked;
