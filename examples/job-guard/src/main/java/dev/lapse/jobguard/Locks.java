package dev.lapse.jobguard;

import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.SetParams;

/** One lock for each job, whose value is its owner. Every decision is the primary's. */
record Locks(Jedis primary, Jedis replica) {
    static final String PREFIX = "job:";
    static final int LEASE_SECONDS = 30;

    /** Between a separate GET and a change, the lock could expire and go to another worker. */
    private static final String IF_OWNER = """
            if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
            """;

    private static final String RENEW = IF_OWNER + "return redis.call('EXPIRE', KEYS[1], ARGV[2])";
    private static final String RELEASE = IF_OWNER + "return redis.call('DEL', KEYS[1])";

    /** Spares the primary a try that would fail. The replica may be behind, so a "no" proves nothing. */
    boolean looksTaken(String job) {
        try {
            return replica.exists(PREFIX + job);
        } catch (JedisException replicaIsAway) {
            return false;
        }
    }

    boolean take(String job, String owner) {
        return primary.set(PREFIX + job, owner, SetParams.setParams().nx().ex(LEASE_SECONDS)) != null;
    }

    boolean renew(String job, String owner) {
        return primary.eval(RENEW, List.of(PREFIX + job), List.of(owner, String.valueOf(LEASE_SECONDS)))
                .equals(1L);
    }

    boolean release(String job, String owner) {
        return primary.eval(RELEASE, List.of(PREFIX + job), List.of(owner)).equals(1L);
    }
}
