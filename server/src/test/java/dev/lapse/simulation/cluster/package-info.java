/**
 * Production shards on a model of their logs, which move slots under random requests and faults that one seed decides.
 *
 * <p>{@code ClusterSimulation} chooses what happens to the {@code Fleet}: the {@code Operator} moves slots, and {@code Faults}
 * does the harm. Each {@code Subject} is a key with its own {@code Caller}, and judges the replies. The {@code Census} looks
 * into the primaries after every round of turns.
 */
package dev.lapse.simulation.cluster;
