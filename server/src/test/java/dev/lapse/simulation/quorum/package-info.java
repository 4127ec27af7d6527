/**
 * Production members of a quorum on a model of their log, under random requests and faults that one seed decides. They are
 * judged only by what their clients hear.
 *
 * <p>{@code QuorumSimulation} chooses what happens, and {@code Faults} does the harm. A {@code Caller} sends requests and
 * records each as an {@code Operation} on a {@code Subject}, which is a few keys with their model. At the end a {@code
 * Linearization} looks for an order of each subject's operations that explains every reply.
 */
package dev.lapse.simulation.quorum;
