/** Figures, their targets, and the table, CSV and chart that show them. */
@NullMarked
package dev.lapse.bench.report;

import org.jspecify.annotations.NullMarked;
