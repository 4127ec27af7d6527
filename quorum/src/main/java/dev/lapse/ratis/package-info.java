/**
 * A quorum's replicated log, on Apache Ratis. {@link dev.lapse.ratis.RatisConsensus} puts the parts together.
 * {@link dev.lapse.ratis.Recovery} and {@link dev.lapse.ratis.LapseQuorum} are for programs to call.
 */
@NullMarked
package dev.lapse.ratis;

import org.jspecify.annotations.NullMarked;
