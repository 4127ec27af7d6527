package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamValue;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stream's released entries and message history, in a snapshot whose version has no place for them. They follow the
 * stream as auxiliary fields, which other servers pass over, so one file suits all and Lapse loses nothing.
 *
 * <p>In the stream itself, released entries belong to a consumer without a name. Each field's value is one note:
 *
 * <pre>
 * 0 group id                              the entry is released, after those before it
 * 1 group                                 the consumer without a name only stood in
 * 2 seconds messages                      the history's limits
 * 3 producer name id                      a message
 * 4 added duplicates                      the history's counters
 * </pre>
 */
final class StreamNotes {
    private static final String NAME = "lapse-stream";
    private static final Bytes START =
            new Buffer().put(Format.AUX).put(NAME.length()).put(NAME).view();
    private static final int RELEASE = 0;
    private static final int STAND_IN = 1;
    private static final int LIMITS = 2;
    private static final int MESSAGE = 3;
    private static final int COUNTERS = 4;

    private StreamNotes() {}

    static void write(RdbOutput output, Steps<RuntimeException> steps, StreamValue stream) {
        Iterator<ConsumerGroup> groups = stream.groups().iterator();
        steps.repeat(
                stream.groups().size(),
                () -> writeReleases(output, steps, groups.next()),
                () -> writeHistory(output, steps, stream.history()));
    }

    private static void writeReleases(RdbOutput output, Steps<RuntimeException> steps, ConsumerGroup group) {
        steps.count(
                group.releasedCount(),
                rank -> write(output, RELEASE, note -> {
                    note.string(group.name());
                    note.id(group.longestIdle(rank));
                }),
                () -> {
                    if (StreamWriter.needsStandIn(group)) {
                        write(output, STAND_IN, note -> note.string(group.name()));
                    }
                });
    }

    private static void writeHistory(
            RdbOutput output, Steps<RuntimeException> steps, @Nullable MessageHistory history) {
        if (history == null) {
            return;
        }
        write(output, LIMITS, note -> {
            note.number(history.limits().seconds());
            note.number(history.limits().messages());
        });
        steps.count(
                history.size(),
                rank -> write(output, MESSAGE, note -> {
                    MessageHistory.Message message = history.at(rank);
                    note.string(message.producer());
                    note.string(message.name());
                    note.id(message.id());
                }),
                () -> write(output, COUNTERS, note -> {
                    note.number(history.added());
                    note.number(history.duplicates());
                }));
    }

    private static void write(RdbOutput output, int kind, Consumer<RdbOutput> contents) {
        Buffer note = new Buffer().put(kind);
        contents.accept(new RdbOutput(note));
        output.raw(START);
        output.string(note.view());
    }

    /** Applies the next note to the stream that was just read, or with null skips it. False if there is none. */
    static boolean read(RdbInput input, @Nullable StreamValue stream) throws IOException {
        if (!input.take(START)) {
            return false;
        }
        Bytes note = input.string();
        try {
            if (stream != null) {
                apply(new RdbInput(note, note.length(), bytes -> {}), stream);
            }
        } catch (RdbFormatException damaged) {
            throw input.fault("a note on a stream is damaged");
        }
        return true;
    }

    private static void apply(RdbInput note, StreamValue stream) throws IOException {
        switch (note.unsignedByte()) {
            case RELEASE -> {
                ConsumerGroup group = present(note, stream.group(note.string()));
                PendingEntry entry = present(note, group.pending(note.id()));
                group.release(entry.id(), entry.deliveryCount());
            }
            case STAND_IN -> {
                ConsumerGroup group = present(note, stream.group(note.string()));
                group.removeConsumer(present(note, group.consumer(Bytes.EMPTY)));
            }
            case LIMITS -> stream.openHistory(StreamReader.limits(note));
            case MESSAGE ->
                present(note, stream.history())
                        .add(new MessageHistory.Message(note.string(), note.string(), note.id()));
            case COUNTERS -> present(note, stream.history()).setCounters(note.number(), note.number());
            default -> throw note.fault("its kind is unknown");
        }
    }

    private static <T> T present(RdbInput note, @Nullable T subject) throws RdbFormatException {
        if (subject == null) {
            throw note.fault("it is about something that the stream lacks");
        }
        return subject;
    }
}
