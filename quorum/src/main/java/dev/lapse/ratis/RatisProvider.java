package dev.lapse.ratis;

import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.ConsensusProvider;
import dev.lapse.consensus.Setup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.grpc.GrpcTlsConfig;

/** Opens a member's log. Public for {@link java.util.ServiceLoader}. */
public final class RatisProvider implements ConsensusProvider {
    @Override
    public Consensus open(Setup setup) throws IOException {
        GrpcTlsConfig tls = setup.keyFile() == null ? null : QuorumKey.read(setup.keyFile());
        Closeable opened = () -> {};
        try {
            MemberFolder folder = MemberFolder.lock(setup.dir());
            opened = folder;
            Seat seat = new Seat(identify(folder, setup), setup.wake());
            Snapshots snapshots = new Snapshots(folder, seat::fail);
            if (seat.identity().quorumId() != null) {
                snapshots.load();
            }
            folder.deleteLeftovers(seat.identity());
            if (seat.identity().quorumId() == null) {
                plantSeed(setup, folder, seat, snapshots);
            }
            RatisConsensus log = new RatisConsensus(setup, folder, seat, snapshots, tls);
            opened = log::close;
            log.start();
            return log;
        } catch (IOException | RuntimeException failure) {
            opened.close();
            throw Failures.explained("Cannot open the log in " + setup.dir().resolve(Setup.LOG_FOLDER), failure);
        }
    }

    private static Identity identify(MemberFolder folder, Setup setup) throws IOException {
        Identity stored = folder.readIdentity();
        if (stored != null && stored.self().address().equals(setup.self())) {
            return stored;
        } else if (stored != null && stored.quorumId() != null) {
            throw new ConsensusException(
                    folder.root() + " belongs to the member " + stored.self().address() + ", and this" + " server is "
                            + setup.self() + ". Start it as that member, or give it a dir of its own.");
        }
        Identity fresh = new Identity(MemberId.fresh(setup.self()), null, List.of());
        folder.writeIdentity(fresh);
        return fresh;
    }

    private static void plantSeed(Setup setup, MemberFolder folder, Seat seat, Snapshots snapshots) throws IOException {
        // It is there already if an earlier start was cut short.
        Path planted = snapshots.fileOf(Snapshots.SEED.getIndex());
        Path seed = setup.seed() == null ? planted : setup.dir().resolve(setup.seed());
        if (setup.seed() == null && !Files.exists(planted)) {
            return;
        } else if (!setup.founders().equals(List.of(setup.self()))) {
            throw new ConsensusException(
                    setup.dir() + " has data, so it can only found a quorum of one. Start it as the"
                            + " only founder, and then add the others with lapse quorum add.");
        }
        Identity founded = Founding.alone(seat.self());
        snapshots.plant(seed, Rosters.alone(seat.self(), Snapshots.SEED));
        folder.format(founded, Snapshots.SEED.getTerm());
        folder.writeIdentity(founded);
        seat.setIdentity(founded);
    }
}
