package dev.lapse.cli.lab;

import dev.lapse.Lapse;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.ratis.LapseQuorum;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A throwaway quorum. Its primary changes, so each experiment asks anew, and takes a follower for the replica. */
record QuorumColumn(LapseQuorum quorum) implements Column {
    private static final long SYNC_PATIENCE_MILLIS = 20_000;

    static QuorumColumn start() {
        return new QuorumColumn(
                ask(() -> LapseQuorum.start(3, settings -> settings.set("enable-debug-command", "local"))));
    }

    @Override
    public String label() {
        return "Lapse quorum";
    }

    @Override
    public String about() {
        return "Three members of a quorum, where a write waits for a majority. A follower stands for the replica.";
    }

    @Override
    public boolean borrowed() {
        return false;
    }

    @Override
    public Address primary() {
        return Address.loopback(ask(quorum::primary).port());
    }

    @Override
    public Address replica() {
        return Address.loopback(ask(quorum::followers).get(0).port());
    }

    @Override
    public long term() {
        try (Wire wire = Wire.open(primary())) {
            return wire.info().number("quorum_term");
        }
    }

    @Override
    public Replication replication(Wire primary, Wire replica, Pace pace, Undo undo) {
        // The primary that took the keys may be a follower by then.
        undo.note("empty the quorum", () -> {
            try (Wire last = Wire.open(primary())) {
                last.call("FLUSHALL");
            }
        });
        return new Consensus(primary, replica, pace, undo);
    }

    private static <T> T ask(Supplier<T> question) {
        try {
            return question.get();
        } catch (IllegalStateException | UncheckedIOException e) {
            throw new LabException("the lab's quorum does not work: " + e.getMessage());
        }
    }

    private final class Consensus implements Replication {
        private final Wire primary;
        private final Wire follower;
        private final Pace pace;
        private final Undo undo;

        Consensus(Wire primary, Wire follower, Pace pace, Undo undo) {
            this.primary = primary;
            this.follower = follower;
            this.pace = pace;
            this.undo = undo;
        }

        /** A follower answers a read only once it has every write that was acknowledged before. */
        @Override
        public void settle() {
            primary.call("PUBLISH", "lapse-lab", "");
            if (!pace.within(
                    SYNC_PATIENCE_MILLIS, () -> follower.attempt("DBSIZE").isPresent())) {
                throw new LabException(follower.address() + " did not catch up with its primary");
            }
        }

        @Override
        public Consumer<Duration> prepareDelay() {
            throw new LabException.NotPossible("the lab can cut a quorum's links, but not delay them.");
        }

        @Override
        public Runnable prepareStall() {
            return isolation(follower);
        }

        @Override
        public Runnable preparePartition() {
            return isolation(primary);
        }

        private Runnable isolation(Wire node) {
            Lapse member = quorum.members().stream()
                    .filter(candidate -> candidate.port() == node.address().port())
                    .findFirst()
                    .orElseThrow();
            undo.note(
                    "heal the quorum",
                    () -> ask(() -> {
                        quorum.heal(member);
                        return member;
                    }));
            return () -> quorum.isolate(member);
        }

        @Override
        public void promoteReplica() {
            primary.call("QUORUM", "HANDOVER", follower.address());
        }

        @Override
        public Wire failOver() {
            return Wire.open(primary());
        }

        @Override
        public void makeReplicaWritable() {
            throw new LabException.NotPossible("a follower cannot be made writable.");
        }
    }
}
