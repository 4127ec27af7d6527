/** What a server says about itself: the fields of {@code INFO}, and its counters. */
@NullMarked
package dev.lapse.engine.report;

import org.jspecify.annotations.NullMarked;
