package dev.lapse.consensus;

import dev.lapse.config.MemberAddress;

/**
 * How far a member has got, as far as this one knows.
 *
 * @param votes false while it is being added
 * @param storedIndex the last index that is on its disk. Only the leader knows more than {@code commitIndex} says
 * @param commitIndex the last index that it is known to have committed, or -1. Followers learn it from the leader
 */
public record Progress(MemberAddress member, boolean votes, long storedIndex, long commitIndex) {}
