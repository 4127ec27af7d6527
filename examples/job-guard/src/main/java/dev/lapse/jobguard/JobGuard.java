package dev.lapse.jobguard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The story: workers share jobs, one dies, one is paused, the primary dies, and every step is done once all the same. */
public final class JobGuard {
    static final List<String> JOBS = List.of("1", "2", "3", "4", "5");

    private static final int DEATH_SECOND = 7;
    private static final int FAILOVER_SECOND = 9;
    private static final int PAUSE_SECOND = 12;
    private static final int WAKING_SECOND = 45;

    final Ledger ledger = new Ledger();

    private final Servers servers;
    private final OldRedis oldRedis;
    private final Runnable passOneSecond;
    private final Consumer<String> output;
    private int second;

    JobGuard(Servers servers, OldRedis oldRedis, Runnable passOneSecond, Consumer<String> output) {
        this.servers = servers;
        this.oldRedis = oldRedis;
        this.passOneSecond = passOneSecond;
        this.output = output;
    }

    public static void main(String[] arguments) throws IOException {
        String port = arguments.length == 0 ? "8379" : arguments[0];
        try (Servers servers = new Servers(Integer.parseInt(port));
                OldRedis oldRedis = new OldRedis()) {
            System.out.println("A follower's dashboard: http://127.0.0.1:" + port + "/#prefix=job:");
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
        servers.moveThePrimaryOffTheDashboard();
        StampedLocks stamped = takeLocksOnOldRedis();
        Locks locks = new Locks(servers.client);
        Supervisor supervisor = new Supervisor(servers.client, this::report);
        List<Worker> workers = IntStream.rangeClosed(1, 4)
                .mapToObj(number -> new Worker("worker-" + number, locks, ledger, this::report))
                .toList();
        List<Worker> running = new ArrayList<>(workers);
        JOBS.forEach(locks::submit);
        for (; second <= WAKING_SECOND || !isAllDone(running); second++) {
            makeTrouble(workers, running);
            supervisor.requeueExpired();
            running.forEach(Worker::workOneSecond);
            stamped.renew("1", "worker-1");
            passOneSecond.run();
        }
        report("all jobs are done");
        countOnOldRedis(stamped);
    }

    private void makeTrouble(List<Worker> workers, List<Worker> running) {
        switch (second) {
            case DEATH_SECOND -> {
                report("worker-2 dies, holding its lock");
                running.remove(workers.get(1));
            }
            case FAILOVER_SECOND -> {
                report("the primary dies");
                servers.quorum.kill(servers.quorum.primary());
            }
            case PAUSE_SECOND -> {
                report("worker-3 is paused, holding its lock");
                running.remove(workers.get(2));
            }
            case WAKING_SECOND -> {
                report("worker-3 wakes, and goes on with its job");
                running.add(workers.get(2));
            }
            default -> {}
        }
    }

    private boolean isAllDone(List<Worker> running) {
        return running.stream().allMatch(Worker::isIdle)
                && JOBS.stream().allMatch(job -> ledger.entries(job).size() >= Worker.JOB_STEPS);
    }

    /** Five locks, of which only one will be renewed. The sweeper is off, as if it had a million other keys to sample. */
    private StampedLocks takeLocksOnOldRedis() {
        oldRedis.group.primary().pauseExpiry();
        StampedLocks stamped = new StampedLocks(oldRedis.primary, oldRedis.replica);
        JOBS.forEach(job -> stamped.take(job, "worker-" + job));
        return stamped;
    }

    private void countOnOldRedis(StampedLocks stamped) {
        oldRedis.group.awaitReplicas();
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
