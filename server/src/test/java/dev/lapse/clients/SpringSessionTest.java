package dev.lapse.clients;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.SessionExpiredEvent;

class SpringSessionTest {
    @AutoClose
    private final Lapse server = Lapse.start();

    /** Spring's own set-up, which switches the keyspace events on. Without its clean-up task, nothing reads the key. */
    @Configuration(proxyBeanMethods = false)
    @EnableRedisIndexedHttpSession(cleanupCron = "-")
    static class Sessions {}

    @Test
    void anIdleSessionIsAnnouncedAsExpired() {
        Queue<SessionExpiredEvent> events = new ConcurrentLinkedQueue<>();
        try (var context = new AnnotationConfigApplicationContext()) {
            context.registerBean(
                    LettuceConnectionFactory.class, () -> new LettuceConnectionFactory("127.0.0.1", server.port()));
            context.register(Sessions.class);
            context.addApplicationListener(event -> {
                if (event instanceof SessionExpiredEvent expired) {
                    events.add(expired);
                }
            });
            context.refresh();
            var sessions = context.getBean(RedisIndexedSessionRepository.class);

            var session = sessions.createSession();
            session.setAttribute("cart", "3 pens");
            sessions.save(session);
            String id = session.changeSessionId();
            session.setMaxInactiveInterval(Duration.ofSeconds(1));
            sessions.save(session);

            await().until(() -> !events.isEmpty());
            assertThat(events.peek().getSessionId()).isEqualTo(id);
            assertThat(events.peek().getSession().<String>getAttribute("cart")).isEqualTo("3 pens");
            assertThat(sessions.findById(id)).isNull();
        }
    }
}
