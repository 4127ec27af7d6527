package dev.lapse.bench.rig;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.Compare;
import io.etcd.jetcd.api.DeleteRangeRequest;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.TxnRequest;
import io.etcd.jetcd.api.TxnResponse;
import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** One caller that takes and releases a lock in etcd, by a transaction each, and checks every reply. */
final class EtcdLockCycles implements StreamObserver<TxnResponse> {
    private static final ByteString OWNER = ByteString.copyFromUtf8(LockCycles.OWNER);
    private static final long PATIENCE_MINUTES = 3;

    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final KVGrpc.KVStub store;
    private final Laps laps;
    private final TxnRequest take;
    private final TxnRequest release;
    private boolean holds;
    private boolean succeeded;
    private long beganNanos;

    private EtcdLockCycles(Channel channel, long lease, int lock, Laps laps) {
        this.store = KVGrpc.newStub(channel);
        this.laps = laps;
        ByteString key = ByteString.copyFromUtf8(
                LockCycles.KEY.replace(Template.NUMBER, String.format(Locale.ROOT, "%012d", lock)));
        take = TxnRequest.newBuilder()
                .addCompare(Compare.newBuilder()
                        .setKey(key)
                        .setTarget(Compare.CompareTarget.CREATE)
                        .setCreateRevision(0))
                .addSuccess(RequestOp.newBuilder()
                        .setRequestPut(PutRequest.newBuilder()
                                .setKey(key)
                                .setValue(OWNER)
                                .setLease(lease)))
                .build();
        release = TxnRequest.newBuilder()
                .addCompare(Compare.newBuilder()
                        .setKey(key)
                        .setTarget(Compare.CompareTarget.VALUE)
                        .setValue(OWNER))
                .addSuccess(RequestOp.newBuilder()
                        .setRequestDeleteRange(DeleteRangeRequest.newBuilder().setKey(key)))
                .build();
    }

    /** The callers share a connection, as gRPC intends, which costs etcd less than one for each. */
    static void run(Channel channel, long lease, int callers, Laps laps) {
        List<EtcdLockCycles> all = IntStream.range(0, callers)
                .mapToObj(lock -> new EtcdLockCycles(channel, lease, lock, laps))
                .toList();
        all.forEach(EtcdLockCycles::begin);
        all.forEach(caller ->
                caller.ended.orTimeout(PATIENCE_MINUTES, TimeUnit.MINUTES).join());
    }

    private void begin() {
        beganNanos = System.nanoTime();
        store.txn(take, this);
    }

    @Override
    public void onNext(TxnResponse reply) {
        succeeded = reply.getSucceeded();
    }

    @Override
    public void onCompleted() {
        holds = !holds;
        if (!succeeded) {
            onError(new IllegalStateException("etcd refused to " + (holds ? "grant" : "release") + " a lock"));
        } else if (holds) {
            store.txn(release, this);
        } else if (laps.end(beganNanos)) {
            begin();
        } else {
            ended.complete(true);
        }
    }

    @Override
    public void onError(Throwable fault) {
        ended.completeExceptionally(fault);
    }
}
