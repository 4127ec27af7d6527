package com.example.jobs;

import java.time.Duration;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** The code under test: one worker at a time for each job. */
@Component
public class JobLocks {
    static final Duration LEASE = Duration.ofSeconds(30);

    private static final RedisScript<Boolean> RELEASE = RedisScript.of(
            "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0", Boolean.class);

    private final StringRedisTemplate redis;

    public JobLocks(StringRedisTemplate redis) {
        this.redis = redis;
    }

    public boolean take(String job, String worker) {
        return redis.opsForValue().setIfAbsent("job:" + job, worker, LEASE);
    }

    public boolean release(String job, String worker) {
        return redis.execute(RELEASE, List.of("job:" + job), worker);
    }
}
