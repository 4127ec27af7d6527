package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;

/** A primary and its asynchronous replica. */
record Pair(String label, String about, Address primary, Address replica, boolean borrowed) implements Column {
    private static final long SYNC_PATIENCE_MILLIS = 20_000;

    /** Makes one fresh server the replica of another. */
    static Pair join(String about, Address primary, Address replica) {
        try (Wire wire = Wire.open(replica)) {
            wire.call("SLAVEOF", primary.host(), primary.port());
            return new Pair(wire.info().product(), about, primary, replica, false);
        }
    }

    /** Checks, without changing anything, that a running pair is one that the lab may experiment on. */
    static Pair borrow(Address primary, Address replica) {
        try (Wire primaryWire = Wire.open(primary);
                Wire replicaWire = Wire.open(replica)) {
            Info primaryInfo = primaryWire.info();
            Info replicaInfo = replicaWire.info();
            requireEmpty(primary, primaryInfo);
            requireEmpty(replica, replicaInfo);
            if (primaryInfo.isReplica()) {
                throw new LabException(primary + " is a replica, not a primary");
            }
            if (!replicaInfo.isLinkUp()
                    || !replicaInfo.sharesHistoryWith(primaryInfo)
                    || primaryInfo.number("connected_slaves") == 0) {
                throw new LabException(replica + " is not a connected replica of " + primary);
            }
            String about = "The pair that was running already, at " + primary + " and " + replica + ".";
            return new Pair("Your " + replicaInfo.product(), about, primary, replica, true);
        }
    }

    private static void requireEmpty(Address node, Info info) {
        if (info.isCluster()) {
            throw new LabException(node + " is in cluster mode, which the lab does not support");
        }
        if (info.storedKeys() > 0) {
            throw new LabException(node + " holds keys (" + info.storedKeys() + "). The lab runs only on an empty pair;"
                    + " lapse audit examines one that is in use");
        }
    }

    @Override
    public Replication replication(Wire primaryWire, Wire replicaWire, Pace pace, Undo undo) {
        return new PairReplication(primaryWire, replicaWire, pace, undo);
    }

    Pair labelled(String newLabel) {
        return new Pair(newLabel, about, primary, replica, borrowed);
    }

    /** Waits until the replica has applied all that the primary has done so far. */
    static void settle(Wire primary, Wire replica, Pace pace) {
        if (pace.within(SYNC_PATIENCE_MILLIS, () -> replica.info().isLinkUp())) {
            // Just after a full sync the offsets are equal before the stream flows. A message proves that it does.
            primary.call("PUBLISH", "lapse-lab", "");
            long offset = primary.info().offset();
            if (pace.within(SYNC_PATIENCE_MILLIS, () -> replica.info().offset() >= offset)) {
                return;
            }
        }
        throw new LabException(replica.address() + " did not catch up with its primary");
    }
}
