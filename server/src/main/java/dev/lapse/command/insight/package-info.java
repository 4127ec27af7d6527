/** What operators ask a server: INFO, COMMAND, MEMORY, MONITOR, the slow log and latency events. */
@NullMarked
package dev.lapse.command.insight;

import org.jspecify.annotations.NullMarked;
