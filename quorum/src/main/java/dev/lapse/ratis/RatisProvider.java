package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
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
            Identity stored = folder.readIdentity();
            Seat seat = new Seat(stored == null ? folder.apply(setup.self()) : stored, setup.wake());
            Snapshots snapshots = new Snapshots(folder, seat::fail);
            if (stored == null) {
                plantSeed(setup, folder, seat, snapshots);
            } else {
                requireOwner(stored.self().address(), setup, folder);
                snapshots.load();
                folder.forgetApplicant();
            }
            folder.deleteLeftovers(seat.identity());
            RatisConsensus log = new RatisConsensus(setup, folder, seat, snapshots, tls);
            opened = log::close;
            log.start();
            return log;
        } catch (IOException | RuntimeException failure) {
            opened.close();
            throw Failures.explained("Cannot open the log in " + setup.dir().resolve(Setup.LOG_FOLDER), failure);
        }
    }

    private static void requireOwner(MemberAddress owner, Setup setup, MemberFolder folder) throws ConsensusException {
        if (!owner.equals(setup.self())) {
            throw new ConsensusException(
                    folder.root() + " belongs to the member " + owner + ", and this server is " + setup.self()
                            + ". Set " + QuorumSettings.QUORUM_ADDRESS.name() + " to that member, or use another dir.");
        }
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
