package dev.lapse.replication.replica;

import dev.lapse.config.AccessSettings;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.report.Version;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Logs in, introduces this replica, takes a first sample of the primary's time, and asks for the stream. */
final class Handshake implements Phase {
    private static final Pattern FULL = Pattern.compile("\\+FULLRESYNC (\\w{40}) (\\d{1,18})");
    private static final Pattern PARTIAL = Pattern.compile("\\+CONTINUE(?: (\\w{40}))?");

    private enum Step {
        PING,
        AUTH,
        PORT,
        HOST,
        CAPABILITIES,
        VERSION,
        TIME,
        PSYNC
    }

    private final Context context;
    private final Peer peer;
    private final PrimaryClock clock;
    private final Upstream upstream;
    private final Queue<Step> steps = new ArrayDeque<>(List.of(Step.values()));
    private @Nullable ReplicationPosition resumable;
    private boolean handingOver;
    private long askedNanos;

    Handshake(Context context, Peer peer, PrimaryClock clock, Upstream upstream) {
        this.context = context;
        this.peer = peer;
        this.clock = clock;
        this.upstream = upstream;
        askNext();
    }

    @Override
    public String state() {
        return steps.element() == Step.PING ? "connecting" : "handshake";
    }

    @Override
    public Phase advance(TimeSlice slice) throws IOException {
        for (String reply = peer.readReply(); reply != null; reply = peer.readReply()) {
            Step step = steps.element();
            if (step == Step.PSYNC) {
                return afterPsync(reply);
            }
            check(step, reply);
            steps.remove();
            askNext();
        }
        return this;
    }

    private void askNext() {
        askedNanos = context.nanos();
        while (!ask(steps.element())) {
            steps.remove();
        }
    }

    /** Returns false if the step does not apply. */
    private boolean ask(Step step) {
        String host = context.setting(ReplicationSettings.REPLICA_ANNOUNCE_IP);
        if ((step == Step.HOST && host.isEmpty()) || (step == Step.TIME && !clock.isInUse())) {
            return false;
        }
        switch (step) {
            case PING -> peer.send("PING");
            case AUTH -> {
                return peer.sendCredentials();
            }
            case PORT -> peer.send("REPLCONF", "listening-port", String.valueOf(announcedPort()));
            case HOST -> peer.send("REPLCONF", "ip-address", host);
            case CAPABILITIES -> peer.send("REPLCONF", "capa", "eof", "capa", "psync2");
            case VERSION -> peer.send("REPLCONF", "version", Version.VALKEY);
            case TIME -> peer.send("TIME");
            case PSYNC -> askForStream();
        }
        return true;
    }

    private int announcedPort() {
        int announced = context.setting(ReplicationSettings.REPLICA_ANNOUNCE_PORT);
        if (announced != 0) {
            return announced;
        }
        int tlsPort = context.setting(AccessSettings.TLS_PORT);
        return context.setting(AccessSettings.TLS_REPLICATION) && tlsPort != 0
                ? tlsPort
                : context.setting(ServerSettings.PORT);
    }

    private void askForStream() {
        handingOver = upstream.isHandingOver();
        resumable = context.history().position();
        String id = resumable == null ? "?" : resumable.id();
        String firstWantedByte =
                String.valueOf(resumable == null || upstream.needsFullSync() ? -1 : resumable.offset() + 1);
        if (handingOver) {
            peer.send("PSYNC", id, firstWantedByte, "FAILOVER");
        } else {
            peer.send("PSYNC", id, firstWantedByte);
        }
    }

    /** An older primary does not know every {@code REPLCONF} option, and does without. */
    private void check(Step step, String reply) throws IOException {
        boolean wantsLogin = reply.startsWith("-NOAUTH") || reply.startsWith("-NOPERM");
        if (!reply.startsWith("+") && (step == Step.AUTH || (step == Step.PING && !wantsLogin))) {
            throw new IOException("it answered " + step + " with " + reply);
        }
        if (step == Step.TIME) {
            clock.takeAnswer(reply, askedNanos);
        }
    }

    private Phase afterPsync(String reply) throws IOException {
        Matcher full = FULL.matcher(reply);
        Matcher partial = PARTIAL.matcher(reply);
        boolean resumes = resumable != null && partial.matches();
        if (handingOver) {
            // If the answer to an earlier attempt was lost, the heir is a primary already.
            upstream.endHandover(resumes || full.matches() || reply.contains("can't be sent to a master"));
        }
        if (full.matches()) {
            context.engine().host().capacity().expectData();
            return new Transfer(context, peer, full.group(1), Long.parseLong(full.group(2)));
        }
        if (resumable == null || !resumes) {
            throw new IOException("it answered PSYNC with " + reply);
        }
        if (partial.group(1) != null && !partial.group(1).equals(resumable.id())) {
            context.history().forkAs(partial.group(1));
        }
        return Following.from(context, peer, resumable.database());
    }
}
