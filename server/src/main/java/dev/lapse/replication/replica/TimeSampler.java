package dev.lapse.replication.replica;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the primary for its time, again and again, on a second connection: the link itself carries no answers. */
final class TimeSampler {
    private static final Logger LOG = LoggerFactory.getLogger(TimeSampler.class);
    private static final int PERIOD_SECONDS = 1;
    private static final int PERIOD_WHILE_DENIED_SECONDS = 60;
    private static final long STEP_MICROS = 100_000;

    private final Context context;
    private final PrimaryAddress address;
    private final PrimaryClock clock;
    private @Nullable Peer peer;
    private boolean loggingIn;
    private boolean asking;
    private long askedNanos;
    private long askedWallMicros;

    /** The handshake has just taken a sample. */
    TimeSampler(Context context, PrimaryAddress address, PrimaryClock clock) {
        this.context = context;
        this.address = address;
        this.clock = clock;
        noteAsked();
    }

    void advance() {
        if (!clock.isInUse()) {
            close();
            return;
        }
        try {
            if (peer != null && asking) {
                readAnswers(peer);
            }
            if (!asking && isDue()) {
                ask();
            }
        } catch (IOException e) {
            LOG.debug("Cannot ask the primary for its time: {}", e.getMessage());
            close();
        }
    }

    void close() {
        if (peer != null) {
            peer.close();
            peer = null;
            asking = false;
        }
    }

    /** When this machine's clock has stepped, the offset is wrong until the next sample, so that cannot wait. */
    private boolean isDue() {
        int periodSeconds = clock.isDenied() ? PERIOD_WHILE_DENIED_SECONDS : PERIOD_SECONDS;
        return context.secondsSince(askedNanos) >= periodSeconds || hasStepped();
    }

    private boolean hasStepped() {
        long elapsedMicros = TimeUnit.NANOSECONDS.toMicros(context.nanos() - askedNanos);
        return Math.abs(wallMicros() - askedWallMicros - elapsedMicros) > STEP_MICROS;
    }

    private void ask() {
        if (peer == null) {
            peer = new Peer(context, address);
            loggingIn = peer.sendCredentials();
        }
        noteAsked();
        peer.send("TIME");
        asking = true;
    }

    private void readAnswers(Peer primary) throws IOException {
        while (asking) {
            String reply = primary.readReply();
            if (reply == null) {
                return;
            }
            if (reply.startsWith("-NOAUTH") || (loggingIn && !reply.startsWith("+"))) {
                throw new IOException(reply);
            }
            if (!loggingIn) {
                asking = false;
                // If the primary shares this machine's clock, its answer may be from before the step.
                if (!hasStepped()) {
                    clock.takeAnswer(reply, askedNanos);
                }
            }
            loggingIn = false;
        }
    }

    private void noteAsked() {
        askedNanos = context.nanos();
        askedWallMicros = wallMicros();
    }

    private long wallMicros() {
        return context.engine().host().clock().micros();
    }
}
