package dev.lapse.jobguard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.Lapse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The story: workers share jobs, one of them dies, and its job is done all the same. */
public final class JobGuard {
    private static final List<String> JOBS = List.of("1", "2", "3", "4", "5");
    private static final int DEATH_SECOND = 7;

    private final Pair servers;
    private final Pair oldRedis;
    private final Runnable passOneSecond;
    private final Consumer<String> output;
    private int second;

    JobGuard(Pair servers, Pair oldRedis, Runnable passOneSecond, Consumer<String> output) {
        this.servers = servers;
        this.oldRedis = oldRedis;
        this.passOneSecond = passOneSecond;
        this.output = output;
    }

    public static void main(String[] arguments) throws IOException {
        String port = arguments.length == 0 ? "8379" : arguments[0];
        try (Pair servers = new Pair(Lapse.Mode.EXACT, Integer.parseInt(port));
                Pair oldRedis = new Pair(Lapse.Mode.REDIS_3_0, 0)) {
            System.out.println("The replica's dashboard: http://127.0.0.1:" + port + "/#prefix=job:");
            new JobGuard(
                            servers,
                            oldRedis,
                            () -> LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1)),
                            System.out::println)
                    .run();
            System.out.println("Press Enter to stop the servers.");
            System.in.read();
        } catch (IllegalArgumentException e) {
            System.err.println(
                    "job-guard: give a free port for the dashboard as the argument (" + e.getMessage() + ")");
            System.exit(2);
        }
    }

    void run() {
        StampedLocks stamped = takeLocksOnOldRedis();
        Locks locks = new Locks(servers.primary, servers.replica);
        Supervisor supervisor = new Supervisor(servers.primary, this::report);
        List<Worker> workers = new ArrayList<>();
        IntStream.rangeClosed(1, 3).forEach(number -> workers.add(new Worker("worker-" + number, locks, this::report)));
        JOBS.forEach(job -> servers.primary.zadd(Worker.WAITING, 0, job));
        for (; workers.stream().mapToInt(Worker::jobsDone).sum() < JOBS.size(); second++) {
            if (second == DEATH_SECOND) {
                workers.remove(1);
                report("worker-2 dies, holding its lock");
            }
            supervisor.requeueExpired();
            workers.forEach(Worker::workOneSecond);
            stamped.renew("1", "worker-1");
            passOneSecond.run();
        }
        report("all jobs are done");
        countOnOldRedis(stamped);
    }

    /** Five locks, of which only one will be renewed. The sweeper is off, as if it had a million other keys to sample. */
    private StampedLocks takeLocksOnOldRedis() {
        oldRedis.primary.sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
        StampedLocks stamped = new StampedLocks(oldRedis.primary, oldRedis.replica);
        JOBS.forEach(job -> stamped.take(job, "worker-" + job));
        return stamped;
    }

    private void countOnOldRedis(StampedLocks stamped) {
        oldRedis.awaitReplica();
        long served = JOBS.stream()
                .filter(job -> oldRedis.replica.get(Locks.PREFIX + job) != null)
                .count();
        output.accept("Meanwhile, on a pair that expires keys as Redis 3.0 does, one of five locks was kept renewed.");
        output.accept("Its replica counts " + oldRedis.replica.dbSize() + " and serves " + served
                + ". Filtered by expires_at, the running jobs are " + stamped.running(JOBS, stamped.nowMillis()) + ".");
    }

    private void report(String event) {
        output.accept("%3d s  %s".formatted(second, event));
    }
}
