package dev.lapse.junit;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives a test fresh servers, as a parameter of type {@link Lapse} (the primary) or {@link LapseGroup}, and closes them
 * after it.
 *
 * <pre>
 * &#64;Test
 * &#64;WithLapse(replicas = 1)
 * void aLockExpires(LapseGroup group) {
 *     locks.take("job:1", Duration.ofSeconds(30));
 *     group.advanceClock(Duration.ofSeconds(30));
 *     assertFalse(locks.isHeld("job:1"));
 * }
 * </pre>
 *
 * <p>The annotation nearest to a test counts: on its method, its class, or a class around that. Its {@code BeforeEach}
 * and {@code AfterEach} methods get the same servers as it does. If a {@code BeforeAll} method asks for them, the tests
 * of the class share those, data and clock included.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@ExtendWith(LapseExtension.class)
public @interface WithLapse {
    int replicas() default 0;

    /** A Redis mode shows the code under test the ghosts that it would meet there. */
    Lapse.Mode mode() default Lapse.Mode.EXACT;

    /** The clock moves only when the test advances it: see {@link LapseGroup#freezeClock}. */
    boolean frozenClock() default false;

    /** Lines as in {@code redis.conf}, such as {@code "notify-keyspace-events Ex"}, for every server. */
    String[] settings() default {};
}
