package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Futures;
import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three members of etcd, with default settings. */
public final class EtcdTrio implements Trio {
    private static final ByteString WRITTEN = ByteString.copyFromUtf8("written");
    private static final long PATIENCE_SECONDS = 5;

    /** One thread does all the client's work, as it does for Lapse. */
    private static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());

    private final List<Integer> ports = Rig.freePorts(2 * SIZE);
    private final List<Member> members = new ArrayList<>();
    private final Rig rig;

    private record Member(Path folder, Process process, ManagedChannel channel) {}

    public EtcdTrio(Rig rig) throws IOException {
        this.rig = rig;
        for (int member = 0; member < SIZE; member++) {
            members.add(start(member, rig.newHome()));
        }
    }

    private Member start(int member, Path folder) throws IOException {
        String founders = IntStream.range(0, SIZE)
                .mapToObj(founder -> "m" + founder + "=" + url(SIZE + founder))
                .collect(Collectors.joining(","));
        List<String> flags = List.of(
                "--name=m" + member,
                "--data-dir=" + folder.resolve("data"),
                "--listen-client-urls=" + url(member),
                "--advertise-client-urls=" + url(member),
                "--listen-peer-urls=" + url(SIZE + member),
                "--initial-advertise-peer-urls=" + url(SIZE + member),
                "--initial-cluster=" + founders);
        Process process = rig.spawn(rig.command(flags), folder.resolve(Server.LOG));
        ManagedChannel channel = connect(member);
        var unused = process.onExit().thenRun(channel::shutdownNow);
        return new Member(folder, process, channel);
    }

    private String url(int port) {
        return "http://" + Server.HOST + ":" + ports.get(port);
    }

    private ManagedChannel connect(int member) {
        return NettyChannelBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), ports.get(member)))
                .eventLoopGroup(LOOP)
                .channelType(NioSocketChannel.class)
                .directExecutor()
                .disableRetry()
                .usePlaintext()
                .build();
    }

    private Channel channel(int member) {
        return members.get(member).channel();
    }

    @Override
    public int awaitPrimary() {
        Checks.await("etcd to settle", () -> members.stream().allMatch(EtcdTrio::answers) && primary() >= 0);
        return primary();
    }

    /** A member answers a read only once it has every write. */
    private static boolean answers(Member member) {
        check(member.process().isAlive(), "etcd exited");
        try {
            return KVGrpc.newBlockingStub(member.channel())
                    .withDeadlineAfter(PATIENCE_SECONDS, SECONDS)
                    .range(RangeRequest.newBuilder().setKey(WRITTEN).build())
                    .hasHeader();
        } catch (StatusRuntimeException notYet) {
            return false;
        }
    }

    private int primary() {
        return IntStream.range(0, SIZE).filter(this::leads).findFirst().orElse(-1);
    }

    private boolean leads(int member) {
        StatusResponse status = MaintenanceGrpc.newBlockingStub(channel(member))
                .withDeadlineAfter(PATIENCE_SECONDS, SECONDS)
                .status(StatusRequest.getDefaultInstance());
        return status.getLeader() == status.getHeader().getMemberId();
    }

    /** The locks share one lease, as those of one etcd session do, so that taking a lock is a single write. */
    @Override
    public void cycleLocks(int member, int connections, Laps laps) {
        long lease = LeaseGrpc.newBlockingStub(channel(member))
                .withDeadlineAfter(PATIENCE_SECONDS, SECONDS)
                .leaseGrant(LeaseGrantRequest.newBuilder()
                        .setTTL(LockCycles.LEASE_SECONDS)
                        .build())
                .getID();
        EtcdLockCycles.run(channel(member), lease, connections, laps);
    }

    @Override
    public Future<Boolean> offerWrite(int member) {
        var put = KVGrpc.newFutureStub(channel(member))
                .withDeadlineAfter(PATIENCE_SECONDS, SECONDS)
                .put(PutRequest.newBuilder().setKey(WRITTEN).build());
        return Futures.catching(
                Futures.transform(put, done -> true, Runnable::run),
                StatusRuntimeException.class,
                refused -> false,
                Runnable::run);
    }

    @Override
    public void kill(int member) {
        Rig.kill(members.get(member).process());
    }

    @Override
    public void restart(int member) throws IOException {
        members.set(member, start(member, members.get(member).folder()));
    }
}
