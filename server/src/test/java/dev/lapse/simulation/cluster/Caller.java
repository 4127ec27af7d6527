package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Promise;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A cluster client with one request at a time. It follows redirections, and after any other refusal tries any member. */
final class Caller {
    private static final Pattern REFUSAL = Pattern.compile("(MOVED|TRYAGAIN|CLUSTERDOWN|READONLY|UNBLOCKED) .*");

    /** A request that is refused has had no effect, and neither is told. */
    private record Pending(String line, Consumer<Object> answered, Runnable lost) {}

    private final Fleet fleet;
    private TestNode member;
    private TestClient client;
    private Pending pending;
    private boolean greeting;
    private long answers;

    Caller(Fleet fleet) {
        this.fleet = fleet;
        member = fleet.dice.among(fleet.nodes);
    }

    boolean isIdle() {
        return pending == null;
    }

    long answers() {
        return answers;
    }

    /** {@code lost} is for a connection that closes, when the request may or may not have had its effect. */
    void send(String line, Consumer<Object> answered, Runnable lost) {
        if (client == null || client.wire().isClosed()) {
            client = member.connect().send(fleet.dice.nextBoolean() ? "READONLY" : "READWRITE");
            greeting = true;
        }
        fleet.note(member.port() + " is sent " + line);
        pending = new Pending(line, answered, lost);
        client.sendWords((Object[]) line.split(" "));
    }

    void listen() {
        if (pending == null) {
            return;
        }
        for (Object reply : client.arrivedReplies()) {
            if (!greeting) {
                take(reply);
            }
            greeting = false;
        }
        if (pending != null && client.wire().isClosed()) {
            fleet.note(member.port() + " closes on " + pending.line);
            pending.lost.run();
            pending = null;
            goTo(fleet.dice.among(fleet.nodes));
        }
    }

    private void take(Object reply) {
        Promise.ANSWERS.require(pending != null, () -> member.port() + " says " + reply + " unasked");
        Pending request = pending;
        pending = null;
        fleet.note(member.port() + " answers " + reply + " to " + request.line);
        if (reply instanceof Resp.Failure failure) {
            String text = failure.text();
            Promise.ANSWERS.require(REFUSAL.matcher(text).matches(), () -> member.port() + " says " + text);
            goTo(
                    text.startsWith("MOVED")
                            ? fleet.nodeAt(Integer.parseInt(text.substring(text.lastIndexOf(':') + 1)))
                            : fleet.dice.among(fleet.nodes));
        } else {
            answers++;
            request.answered.accept(reply);
            if (fleet.dice.oneIn(20)) {
                goTo(fleet.dice.among(fleet.nodes));
            }
        }
    }

    private void goTo(TestNode next) {
        client.wire().close();
        member = next;
    }
}
