package dev.lapse.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Buffer;
import dev.lapse.config.EventClass;
import dev.lapse.config.ServerSettings;
import dev.lapse.journal.EffectStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** The base of a test that talks to one in-process node. */
public abstract class NodeTest {
    protected static final long NOW = ManualClock.START_MILLIS;

    protected final World world = new World();
    protected final TestNode node = world.start();
    protected final TestClient client = node.connect();

    @AfterEach
    final void closeWorld() {
        world.close();
    }

    /** A new client that has sent this blocking command and is now waiting. */
    protected TestClient waiting(String line) {
        TestClient waiter = node.connect().send(line);
        assertThat(waiter.replies()).isEmpty();
        return waiter;
    }

    /** What goes to the log while these commands run, one line for each command, without {@code SELECT}. */
    protected List<String> effectsOf(String... lines) {
        return effectsOf(() -> client.run(lines));
    }

    protected List<String> effectsOf(Runnable action) {
        EffectStream log = node.engine().keyspace().journal().log();
        log.open(0);
        action.run();
        Buffer pending = log.pending();
        ByteArrayInputStream in = new ByteArrayInputStream(pending.view().toArray());
        log.drained();
        log.close();
        List<String> effects = new ArrayList<>();
        try {
            while (in.available() > 0) {
                effects.add(
                        ((List<?>) Resp.read(in)).stream().map(Object::toString).collect(joining(" ")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        effects.removeIf(effect -> effect.startsWith("SELECT "));
        return effects;
    }

    /** The keyspace notifications while these commands run, each as {@code "event key"}. */
    protected List<String> eventsOf(String... lines) {
        return eventsOf(() -> client.run(lines));
    }

    protected List<String> eventsOf(Runnable action) {
        TestClient listener = node.connect();
        node.engine()
                .config()
                .set(
                        ServerSettings.NOTIFY_KEYSPACE_EVENTS,
                        EnumSet.complementOf(EnumSet.of(EventClass.KEYSPACE, EventClass.KEY_MISS, EventClass.NEW)));
        listener.run("PSUBSCRIBE __keyevent@*");
        action.run();
        List<String> events = listener.replies().stream()
                .map(message -> (List<?>) message)
                .map(message -> message.get(2).toString().replaceFirst(".*:", "") + " " + message.get(3))
                .toList();
        listener.close();
        return events;
    }
}
