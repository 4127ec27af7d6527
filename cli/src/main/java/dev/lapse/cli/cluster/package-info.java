/** {@code lapse cluster}: shows the shards of a cluster, and adds and removes them. */
@NullMarked
package dev.lapse.cli.cluster;

import org.jspecify.annotations.NullMarked;
