package dev.lapse.jobguard;

import java.util.List;
import java.util.OptionalLong;
import redis.clients.jedis.UnifiedJedis;

/**
 * The jobs that wait, and one lock for each that runs, whose value is its owner. A failover can swallow a reply, so each
 * script is safe to send again.
 */
record Locks(UnifiedJedis quorum) {
    static final String PREFIX = "job:";
    static final int LEASE_SECONDS = 30;

    /** A sorted set, so requeuing a job that is still there does no harm. */
    static final String WAITING = "waiting";

    private static final String TOKENS = "fencing-token";

    /** One step, so that a job is at all times either waiting or has a lock whose expiry requeues it. */
    private static final String TAKE = """
            local holder = redis.call('GET', KEYS[1])
            if holder ~= ARGV[1] and (holder or redis.call('ZREM', KEYS[2], ARGV[3]) == 0) then return false end
            redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
            return redis.call('INCR', KEYS[3])
            """;

    /** Between a separate GET and a change, the lock could expire and go to another worker. */
    private static final String IF_OWNER = """
            if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
            """;

    private static final String RENEW = IF_OWNER + "return redis.call('EXPIRE', KEYS[1], ARGV[2])";
    private static final String RELEASE = IF_OWNER + "return redis.call('DEL', KEYS[1])";

    void submit(String job) {
        quorum.zadd(WAITING, 0, job);
    }

    List<String> waiting() {
        return quorum.zrange(WAITING, 0, 9);
    }

    /** Returns a fencing token, which is greater than any before it, unless another worker was quicker. */
    OptionalLong take(String job, String owner) {
        Object token = quorum.eval(
                TAKE, List.of(PREFIX + job, WAITING, TOKENS), List.of(owner, String.valueOf(LEASE_SECONDS), job));
        return token == null ? OptionalLong.empty() : OptionalLong.of((Long) token);
    }

    boolean renew(String job, String owner) {
        return quorum.eval(RENEW, List.of(PREFIX + job), List.of(owner, String.valueOf(LEASE_SECONDS)))
                .equals(1L);
    }

    void release(String job, String owner) {
        quorum.eval(RELEASE, List.of(PREFIX + job), List.of(owner));
    }
}
