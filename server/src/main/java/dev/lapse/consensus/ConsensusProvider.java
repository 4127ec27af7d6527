package dev.lapse.consensus;

import java.io.IOException;

/** Opens a member's log. A server finds it with {@link java.util.ServiceLoader}, and only if it is to be a member. */
public interface ConsensusProvider {
    /**
     * Returns once the folder has been checked and the peer port is open, without waiting for another member. Throws a
     * {@link ConsensusException} if the folder is another member's or is damaged, and then leaves it as it was. Damage that
     * only a long read can find becomes a {@link Standing#fault()} instead.
     */
    Consensus open(Setup setup) throws IOException;
}
