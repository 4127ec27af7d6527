package dev.lapse.faults;

import dev.lapse.testing.Resp;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A client that takes locks, counts and passes jobs on at whichever member takes writes, and reads at any. */
final class Worker implements Runnable {
    static final long LOCK_MILLIS = 4000;
    static final String COUNTER = "counter";
    static final String QUEUE = "jobs";

    private static final int LOCKS = 16;
    private static final String TAKE =
            "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('INCR', KEYS[2]) end";
    private static final String RELEASE =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

    /** The reply is an {@link IOException} if the outcome is unknown. */
    record Step(Kind kind, String key, String value, long sentNanos, long endedNanos, Object reply) {
        boolean isUnknown() {
            return reply instanceof IOException;
        }

        boolean isAnswered() {
            return !isUnknown() && !(reply instanceof Resp.Failure);
        }
    }

    enum Kind {
        TAKE,
        RELEASE,
        READ_LOCK,
        INCREMENT,
        READ_COUNTER,
        PUSH,
        POP
    }

    final List<Step> steps = new ArrayList<>();
    final AtomicLong acknowledged = new AtomicLong();
    volatile boolean running = true;
    private final String name;
    private final List<MemberProcess> members;
    private final SplittableRandom random;
    private final Map<MemberProcess, SocketClient> connections = new HashMap<>();
    private int writeAt;

    Worker(String name, List<MemberProcess> members, SplittableRandom random) {
        this.name = name;
        this.members = members;
        this.random = random;
    }

    @Override
    public void run() {
        for (long round = 0; running; round++) {
            String lock = "lock:" + random.nextInt(LOCKS);
            String unique = name + "-" + round;
            boolean holds =
                    write(Kind.TAKE, lock, unique, "EVAL", TAKE, 2, lock, "token", unique, LOCK_MILLIS) instanceof Long;
            read(Kind.READ_LOCK, lock);
            write(Kind.INCREMENT, COUNTER, "", "INCR", COUNTER);
            read(Kind.READ_COUNTER, COUNTER);
            write(Kind.PUSH, QUEUE, unique, "RPUSH", QUEUE, unique);
            write(Kind.POP, QUEUE, "", "BLPOP", QUEUE, "0.01");
            // The rest are left to expire, so that some lock is always held across a fault.
            if (holds && random.nextInt(8) > 0) {
                write(Kind.RELEASE, lock, unique, "EVAL", RELEASE, 1, lock, unique);
            }
        }
        connections.values().forEach(SocketClient::close);
    }

    private void read(Kind kind, String key) {
        call(members.get(random.nextInt(members.size())), kind, key, "", "GET", key);
    }

    private Object write(Kind kind, String key, String value, Object... words) {
        Step step = call(members.get(writeAt), kind, key, value, words);
        if (step == null || !step.isAnswered()) {
            writeAt = (writeAt + 1) % members.size();
            LockSupport.parkNanos(20_000_000);
            return null;
        }
        acknowledged.addAndGet(kind == Kind.INCREMENT ? 1 : 0);
        return step.reply();
    }

    /** Null if nothing was sent. */
    private Step call(MemberProcess member, Kind kind, String key, String value, Object... words) {
        try {
            if (!connections.containsKey(member)) {
                connections.put(member, new SocketClient(member.port));
            }
        } catch (IOException refused) {
            return null;
        }
        SocketClient connection = connections.get(member);
        long sentNanos = System.nanoTime();
        Object reply;
        try {
            // Some wait out a pause, to hear what a member says when it wakes.
            connection.socket().setSoTimeout(random.nextInt(4) == 0 ? 6000 : 200);
            reply = connection.call(words);
        } catch (IOException e) {
            connections.remove(member).close();
            reply = e;
        }
        Step step = new Step(kind, key, value, sentNanos, System.nanoTime(), reply);
        steps.add(step);
        return step;
    }
}
