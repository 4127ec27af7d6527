package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.loop.TimeSlice;
import java.util.Map;
import java.util.function.BiConsumer;

/** Of a quorum that is no shard. It must not take a shard's data for its own, since it would serve slots that it does not own. */
final class NoSharedState implements SharedState {

    private static final String IS_A_SHARD =
            "the quorum is a shard of a cluster. Start every member with cluster-enabled yes";

    @Override
    public void restore(String quorumId, Map<String, String> aux) throws ConsensusException {
        if (aux.containsKey(AUX)) {
            throw new ConsensusException(IS_A_SHARD);
        }
    }

    @Override
    public boolean prepare(Bytes change, TimeSlice slice) {
        return true;
    }

    @Override
    public void apply(Bytes change, long millis) throws ConsensusException {
        throw new ConsensusException(IS_A_SHARD);
    }

    @Override
    public boolean fitsSnapshot() {
        return true;
    }

    @Override
    public void toAux(BiConsumer<String, String> aux) {}

    @Override
    public void drop() {}
}
