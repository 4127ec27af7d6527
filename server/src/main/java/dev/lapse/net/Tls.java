package dev.lapse.net;

import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.Setting;
import dev.lapse.config.Settings;
import dev.lapse.host.Workers;
import io.netty.channel.Channel;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Puts TLS on channels. The files are read again whenever a {@code tls-} setting is set, and open connections keep what
 * they have. None of Java's TLS is loaded until a setting asks for it.
 */
public final class Tls {
    private record InUse(TlsContexts contexts, Executor handshakes) {}

    private final Config config;
    private final Workers workers;
    private @Nullable InUse inUse;

    Tls(Config config, Workers workers) {
        this.config = config;
        this.workers = workers;
    }

    /** Whether {@code tls-port} is open. */
    public boolean isServing() {
        return config.get(AccessSettings.TLS_PORT) != 0;
    }

    /** Makes an accepted channel speak TLS, under the same rules as on {@code tls-port}. Only while serving. */
    public void accept(Channel channel) {
        InUse current = Objects.requireNonNull(inUse);
        current.contexts().addServerSide(channel, current.handshakes());
    }

    void connect(Channel channel) {
        InUse current = Objects.requireNonNull(inUse);
        current.contexts().addClientSide(channel, current.handshakes());
    }

    void start() {
        load();
        for (Setting<?> setting : Settings.all()) {
            if (setting.name().startsWith("tls-")) {
                config.beforeChange(setting, value -> load());
            }
        }
    }

    private void load() {
        if (isServing() || config.get(AccessSettings.TLS_REPLICATION) || config.get(AccessSettings.TLS_CLUSTER)) {
            // A handshake's arithmetic takes milliseconds, which the other clients should not wait for.
            inUse = new InUse(new TlsContexts(config), inUse == null ? workers.lane("tls") : inUse.handshakes());
        }
    }
}
