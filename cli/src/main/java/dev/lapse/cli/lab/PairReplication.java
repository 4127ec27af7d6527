package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.embed.Link;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Asynchronous replication, which the lab steers with SLAVEOF and a relay. */
record PairReplication(Wire primary, Wire replica, Pace pace, Undo undo) implements Replication {
    @Override
    public void settle() {
        Pair.settle(primary, replica, pace);
    }

    @Override
    public Consumer<Duration> prepareDelay() {
        return relay()::delay;
    }

    @Override
    public Runnable prepareStall() {
        return relay()::hold;
    }

    @Override
    public Runnable preparePartition() {
        return prepareStall();
    }

    @Override
    public void promoteReplica() {
        redirectReplica("NO", "ONE");
    }

    @Override
    public Wire failOver() {
        promoteReplica();
        return Wire.open(replica.address());
    }

    @Override
    public void makeReplicaWritable() {
        undo.configure(replica, "slave-read-only", "no");
    }

    private Link relay() {
        InetSocketAddress target = loopbackAddress(primary);
        loopbackAddress(replica);
        Link link = Link.to(target);
        undo.note("close the relay", link::close);
        redirectReplica("127.0.0.1", link.port());
        try {
            settle();
        } catch (LabException e) {
            throw new LabException.NotPossible("the replica cannot reach the lab's relay on loopback.");
        }
        return link;
    }

    private static InetSocketAddress loopbackAddress(Wire node) {
        InetSocketAddress address =
                new InetSocketAddress(node.address().host(), node.address().port());
        if (address.isUnresolved() || !address.getAddress().isLoopbackAddress()) {
            throw new LabException.NotPossible("the lab can slow a link only between servers on loopback.");
        }
        return address;
    }

    private void redirectReplica(Object host, Object port) {
        Info before = replica.info();
        undo.change(
                replica,
                List.of("SLAVEOF", host, port),
                "SLAVEOF",
                before.text("master_host"),
                before.text("master_port"));
    }
}
