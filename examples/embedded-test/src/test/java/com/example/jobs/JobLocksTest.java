package com.example.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import io.netty.util.Version;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** A Spring context needs the port before any test begins, so the server is a static field. */
@SpringBootTest
@DirtiesContext
class JobLocksTest {
    @AutoClose
    static final Lapse LAPSE = Lapse.start();

    @Autowired
    JobLocks locks;

    @DynamicPropertySource
    static void pointAtLapse(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.url", LAPSE::uri);
    }

    @Test
    void aWorkerThatStalledLosesItsLock() {
        assertThat(locks.take("1", "first")).isTrue();
        assertThat(locks.take("1", "second")).isFalse();

        LAPSE.advanceClock(JobLocks.LEASE);

        assertThat(locks.take("1", "second")).isTrue();
        assertThat(locks.release("1", "first")).isFalse();
        assertThat(locks.release("1", "second")).isTrue();
    }

    @Test
    void theApplicationKeepsItsOwnNetty() {
        assertThat(Version.identify().values())
                .isNotEmpty()
                .allMatch(netty -> netty.artifactVersion().startsWith("4.1."));
    }
}
