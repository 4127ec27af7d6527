/** What is measured, one file for each kind of row. */
@NullMarked
package dev.lapse.bench.scenario;

import org.jspecify.annotations.NullMarked;
