/** What operators see on {@code http-port}: the dashboard, the metrics and the health checks. It changes no data. */
@NullMarked
package dev.lapse.console;

import org.jspecify.annotations.NullMarked;
