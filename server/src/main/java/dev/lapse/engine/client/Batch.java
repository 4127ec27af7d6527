package dev.lapse.engine.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A run of pipelined requests, parsed together so that the cache misses of their lookups overlap. */
public final class Batch {
    private static final int MAX_REQUESTS = 32;
    private static final int MAX_PREFETCHED_WORD_BYTES = 256;

    private final CommandTable table;
    private final @Nullable Command[] commands = new Command[MAX_REQUESTS];
    private final Request[] requests = new Request[MAX_REQUESTS];
    private final int[] starts = new int[MAX_REQUESTS + 1];
    private final int[] keyHashes = new int[MAX_REQUESTS];
    private final int[] elementHashes = new int[MAX_REQUESTS];

    private int count;

    public Batch(CommandTable table) {
        this.table = table;
        Arrays.setAll(requests, index -> new Request());
    }

    /** Parses the whole requests that come next and returns how many. A fault is thrown once those before it are read. */
    public int fill(RequestReader input, RequestReader.Limits limits, Database database) throws ProtocolException {
        count = 0;
        starts[0] = input.position();
        try {
            while (count < MAX_REQUESTS && input.next(requests[count], limits)) {
                commands[count] = requests[count].count() == 0 ? null : table.find(requests[count]);
                starts[++count] = input.position();
            }
        } catch (ProtocolException e) {
            if (count == 0) {
                throw e;
            }
        }
        if (count > 1) {
            prefetch(database);
        }
        return count;
    }

    public Request request(int index) {
        return requests[index];
    }

    /** Null if the request names none. */
    @Nullable
    Command command(int index) {
        return commands[index];
    }

    /** Whether the request after this one is for the same command. */
    boolean isRepeatedAfter(int index) {
        return index + 1 < count && Objects.equals(commands[index], commands[index + 1]);
    }

    /** Where this request starts in the input, which is also where the one before it ends. */
    public int start(int index) {
        return starts[index];
    }

    /** Lets go of an input buffer that may be large. */
    public void release() {
        for (Request request : requests) {
            request.release();
        }
    }

    /** Requests in a row on one key need that key once, and the elements that they name in it. */
    private void prefetch(Database database) {
        int keys = 0;
        boolean removes = false;
        for (int first = 0, end; first < count; first = end) {
            Command command = commands[first];
            Bytes key = keyOf(first);
            end = first + 1;
            if (command == null || key == null) {
                continue;
            }
            while (end < count && isSameKey(key, keyOf(end))) {
                end++;
            }
            removes |= command.has(Flag.WRITE) && !command.has(Flag.DENYOOM);
            keyHashes[keys++] = key.hashCode();
            if (end - first > 1) {
                prefetchElements(database, key, first, end);
            }
        }
        database.prefetch(keyHashes, keys, removes);
    }

    private void prefetchElements(Database database, Bytes key, int first, int end) {
        int elements = 0;
        for (int i = first; i < end; i++) {
            Command command = commands[i];
            Bytes element = command == null ? null : shortWord(i, command.elementIndex(requests[i]));
            if (element != null) {
                elementHashes[elements++] = element.hashCode();
            }
        }
        if (elements > 1) {
            database.prefetchElements(key, elementHashes, elements);
        }
    }

    private static boolean isSameKey(Bytes key, @Nullable Bytes other) {
        return other != null && key.sharesHashWith(other);
    }

    private @Nullable Bytes keyOf(int index) {
        Command command = commands[index];
        return command == null ? null : shortWord(index, command.firstKeyIndex());
    }

    private @Nullable Bytes shortWord(int index, int at) {
        Request request = requests[index];
        return at > 0 && at < request.count() && request.word(at).length() <= MAX_PREFETCHED_WORD_BYTES
                ? request.word(at)
                : null;
    }
}
