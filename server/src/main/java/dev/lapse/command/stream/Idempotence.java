package dev.lapse.command.stream;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code IDMP} and {@code IDMPAUTO} options of one {@code XADD}, which let a producer retry without a duplicate. */
final class Idempotence {
    private final Call call;
    private @Nullable Bytes producer;
    /** Null until it is needed, if it is to be derived from the entry. */
    private @Nullable Bytes name;

    Idempotence(Call call) {
        this.call = call;
    }

    /** Takes the next option if it is one of these. */
    boolean take(Options options) {
        boolean derived = options.take("IDMPAUTO", 1);
        if (!derived && !options.take("IDMP", 2)) {
            return false;
        }
        if (producer != null) {
            throw new ErrorReply("ERR syntax error, IDMP/IDMPAUTO specified multiple times");
        }
        producer = notEmpty(options, (derived ? "IDMPAUTO" : "IDMP") + " requires a non-empty producer ID");
        name = derived ? null : notEmpty(options, "IDMP requires a non-empty idempotent ID");
        return true;
    }

    private Bytes notEmpty(Options options, String problem) {
        Bytes word = call.arg(options.value());
        if (word.isEmpty()) {
            throw new ErrorReply("ERR syntax error, " + problem);
        }
        return word;
    }

    boolean isWanted() {
        return producer != null;
    }

    void checkId(boolean generated) {
        if (isWanted() && !generated && call.keyspace().actor() != Actor.REPLAY) {
            throw new ErrorReply("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
        }
    }

    /**
     * For a request that leaves the id to the server: answers it if it is a duplicate. A primary passes on a new message
     * with its id and a duplicate without, and that holds whatever this node still remembers.
     */
    boolean answerDuplicate(StreamValue stream, List<Bytes> fieldsAndValues) {
        if (producer == null) {
            return false;
        }
        MessageHistory known = stream.history();
        StreamId id = known == null ? null : known.find(producer, name(fieldsAndValues), call.now());
        if (id == null && call.keyspace().actor() != Actor.REPLAY) {
            return false;
        }
        call.noEffect();
        if (known != null) {
            known.setCounters(known.added(), known.duplicates() + 1);
            call.db().storeUnnoticed(call.key(), stream);
            Effect effect = NewerEffect.forLapse(call, "XADD").add(call.key());
            effect.add("IDMP")
                    .add(producer)
                    .add(name(fieldsAndValues))
                    .add("*")
                    .add("")
                    .add("");
        }
        call.reply().bulk(id == null ? null : id.toBytes());
        return true;
    }

    /** Call it once the entry has been passed on, and before any trim. */
    void record(StreamValue stream, StreamId id, List<Bytes> fieldsAndValues) {
        if (producer != null) {
            HistoryCommands.record(call, stream, new MessageHistory.Message(producer, name(fieldsAndValues), id));
        }
    }

    private Bytes name(List<Bytes> fieldsAndValues) {
        if (name == null) {
            name = fingerprint(fieldsAndValues);
        }
        return name;
    }

    /** It ignores the order of the pairs. It has to be Redis's, for a history to hold when one takes over from the other. */
    private static Bytes fingerprint(List<Bytes> fieldsAndValues) {
        long[] sums = new long[2];
        long[] parities = new long[2];
        for (int at = 0; at < fieldsAndValues.size(); at += 2) {
            Bytes field = fieldsAndValues.get(at);
            Bytes value = fieldsAndValues.get(at + 1);
            HashValue128 hash = Hashing.xxh3_128()
                    .hashStream()
                    .putBytes(field.array(), field.offset(), field.length())
                    .putLong(field.length())
                    .putBytes(value.array(), value.offset(), value.length())
                    .get();
            long[] halves = {hash.getLeastSignificantBits(), hash.getMostSignificantBits()};
            Arrays.setAll(sums, half -> sums[half] + halves[half]);
            Arrays.setAll(parities, half -> parities[half] ^ halves[half]);
        }
        ByteBuffer print = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int half = 0; half < 2; half++) {
            print.putLong(sums[half] ^ Long.rotateLeft(parities[1 - half], 1));
        }
        return Bytes.wrap(print.array());
    }
}
