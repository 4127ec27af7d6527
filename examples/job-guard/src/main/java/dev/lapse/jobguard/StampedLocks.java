package dev.lapse.jobguard;

import java.util.List;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/**
 * For stock Redis, whose replicas count expired keys and may serve them. A lock's value carries its deadline, as in
 * {@code worker-1 expires_at=1800000030000}, and the reader drops what is past it.
 */
record StampedLocks(Jedis primary, Jedis replica) {
    private static final String STAMP = " expires_at=";

    /** A renewal has to move the stamp along with the key's own deadline. */
    private static final String RENEW = """
            local value = redis.call('GET', KEYS[1])
            if not value or value:sub(1, #ARGV[1]) ~= ARGV[1] then return 0 end
            redis.call('SET', KEYS[1], ARGV[1] .. ARGV[2], 'EX', ARGV[3])
            return 1
            """;

    boolean take(String job, String owner) {
        SetParams lease = SetParams.setParams().nx().ex(Locks.LEASE_SECONDS);
        return primary.set(Locks.PREFIX + job, owner + STAMP + nextDeadlineMillis(), lease) != null;
    }

    boolean renew(String job, String owner) {
        List<String> arguments =
                List.of(owner + STAMP, String.valueOf(nextDeadlineMillis()), String.valueOf(Locks.LEASE_SECONDS));
        return primary.eval(RENEW, List.of(Locks.PREFIX + job), arguments).equals(1L);
    }

    /** Those of the jobs whose lock holds at this instant of {@link #nowMillis()}. */
    List<String> running(List<String> jobs, long nowMillis) {
        return jobs.stream()
                .filter(job -> {
                    String value = replica.get(Locks.PREFIX + job);
                    return value != null && Long.parseLong(value.substring(value.lastIndexOf('=') + 1)) >= nowMillis;
                })
                .toList();
    }

    /** The primary's time, since the clocks of writers, readers and replicas need not agree. */
    long nowMillis() {
        List<String> time = primary.time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    private long nextDeadlineMillis() {
        return nowMillis() + TimeUnit.SECONDS.toMillis(Locks.LEASE_SECONDS);
    }
}
