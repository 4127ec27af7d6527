/** The JUnit extension: see {@link dev.lapse.junit.WithLapse}. */
@NullMarked
package dev.lapse.junit;

import org.jspecify.annotations.NullMarked;
