package dev.lapse.bench.scenario;

import dev.lapse.bench.rig.EtcdTrio;
import dev.lapse.bench.rig.LapseTrio;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Trio;
import java.io.IOException;

/** The same work on a quorum and on three members of etcd. */
interface BesideEtcd extends QuorumScenario {
    String ETCD = "etcd";

    Round prepare(Rig rig, Trio trio) throws IOException;

    @Override
    default Round prepare(Rig rig) throws IOException {
        return prepare(rig, new LapseTrio(rig));
    }

    @Override
    default Round preparePeer(Rig rig) throws IOException {
        return prepare(rig, new EtcdTrio(rig));
    }

    @Override
    default Peer peer() {
        return Peer.ETCD;
    }
}
