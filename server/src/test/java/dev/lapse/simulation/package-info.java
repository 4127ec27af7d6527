/**
 * Production nodes under random commands and faults, all drawn from one seed, checked against a model after each turn.
 *
 * <p>{@code Simulation} chooses what happens, and a {@code Member} runs one node and checks its turns. {@code Data} and
 * {@code Order} are the model of the commands, {@code Streams} that of replication and {@code Past} that of the disk.
 */
package dev.lapse.simulation;
