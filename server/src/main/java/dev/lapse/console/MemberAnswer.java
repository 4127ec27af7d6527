package dev.lapse.console;

import dev.lapse.host.Workers;
import dev.lapse.quorum.Quorum;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer that tells of a quorum's data. Like a client's read, it begins once the member is current, and leaves once nothing in
 * it can be undone. A member that cannot have both says why in its place.
 */
final class MemberAnswer implements Answer {
    private enum Stage {
        NEW,
        WAITING,
        READING,
        CONFIRMED,
        UNKNOWN
    }

    private final Quorum quorum;
    private final Workers workers;
    private final Supplier<Answer> reading;
    private final Function<String, Response> withoutData;
    private Stage stage = Stage.NEW;
    private @Nullable Answer underWay;
    private @Nullable Response response;

    MemberAnswer(Quorum quorum, Workers workers, Supplier<Answer> reading, Function<String, Response> withoutData) {
        this.quorum = quorum;
        this.workers = workers;
        this.reading = reading;
        this.withoutData = withoutData;
    }

    @Override
    public @Nullable Response step() {
        if (stage == Stage.NEW) {
            underWay = null;
            await(quorum::whenCurrent, Stage.READING, Stage.UNKNOWN);
        }
        if (stage == Stage.READING) {
            read();
        }
        return switch (stage) {
            case CONFIRMED -> response;
            case UNKNOWN ->
                withoutData.apply(
                        Objects.requireNonNullElse(quorum.trouble(), "this member cannot keep up with its quorum"));
            default -> null;
        };
    }

    @Override
    public boolean isWaiting() {
        return stage == Stage.WAITING;
    }

    private void read() {
        if (quorum.trouble() != null) {
            stage = Stage.UNKNOWN;
            return;
        }
        if (underWay == null) {
            underWay = reading.get();
        }
        response = underWay.step();
        if (response != null) {
            // A primary that hands over meanwhile can still answer as a follower.
            await(quorum::whenConfirmed, Stage.CONFIRMED, Stage.NEW);
        }
    }

    private void await(Consumer<Consumer<Boolean>> question, Stage ifSo, Stage ifNot) {
        stage = Stage.WAITING;
        question.accept(so -> {
            stage = so ? ifSo : ifNot;
            workers.wake();
        });
    }
}
