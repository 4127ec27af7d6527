package dev.lapse.consensus;

import dev.lapse.config.MemberAddress;
import org.jspecify.annotations.Nullable;

/**
 * A member's place in its quorum, at one instant.
 *
 * @param quorumId forty hexadecimal digits that every member has, and no quorum with other founders or a recovered one.
 *     Null until this server belongs to a quorum, and so before any entry or snapshot can be had
 * @param leader null while none is known
 * @param leads whether this member is the leader and has committed an entry in its term
 * @param commitIndex the last index that this member knows to be committed, or -1
 * @param snapshotIndex the last index that its latest snapshot stands for, or -1
 * @param waitingFor why it takes no part yet or any more, in words for an operator, as when a founder has not started
 * @param fault why it has stopped for good, as with a full disk
 */
public record Standing(
        @Nullable String quorumId,
        long term,
        @Nullable MemberAddress leader,
        boolean leads,
        long commitIndex,
        long snapshotIndex,
        @Nullable String waitingFor,
        @Nullable String fault) {}
