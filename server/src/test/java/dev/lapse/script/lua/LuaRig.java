package dev.lapse.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** An interpreter whose host answers every command with the RESP that is its first argument. Strings are Latin-1. */
final class LuaRig implements ScriptHost {
    static final long MEMORY_LIMIT_BYTES = 16 << 20;
    static final String KILLED = "ERR killed";

    long claimedBytes;
    boolean serverIsFull;
    boolean javaIsFull;
    final Interpreter interpreter =
            new Interpreter(MEMORY_LIMIT_BYTES, this::mayHold, new SplittableRandom(1), this::seconds);
    List<String> lastCommand = List.of();
    int pollsUntilKilled = Integer.MAX_VALUE;
    boolean resp3;

    private double seconds() {
        requireJavaMemory();
        return 0;
    }

    private void requireJavaMemory() {
        if (javaIsFull) {
            throw new OutOfMemoryError("in the rig");
        }
    }

    private boolean mayHold(long bytes) {
        if (serverIsFull && bytes > claimedBytes) {
            return false;
        }
        claimedBytes = bytes;
        return true;
    }

    static Bytes latin(String text) {
        return Bytes.wrap(text.getBytes(ISO_8859_1));
    }

    static String latin(Bytes bytes) {
        return new String(bytes.toArray(), ISO_8859_1);
    }

    /** The script's reply on the wire. */
    String run(String script, String... arguments) {
        Interpreter.Handle handle;
        try {
            handle = interpreter.compile(latin(script));
        } catch (ErrorReply refused) {
            return "-" + refused.text() + "\r\n";
        }
        Reply reply = new Reply();
        reply.useResp3(resp3);
        ScriptFailure failure = interpreter.run(
                new Interpreter.Target(handle, Digests.hex("SHA-1", latin(script)), false),
                List.of(),
                Arrays.stream(arguments).map(LuaRig::latin).toList(),
                this,
                reply);
        interpreter.release(handle);
        return failure == null ? latin(reply.buffer().view()) : "-" + latin(failure.text()) + "\r\n";
    }

    static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    @Override
    public Bytes call(Bytes[] command) {
        requireJavaMemory();
        lastCommand = Arrays.stream(command).map(LuaRig::latin).toList();
        return command[0];
    }

    @Override
    public void useResp3(boolean resp3) {}

    @Override
    public void propagateTo(boolean log, boolean replicas) {}

    @Override
    public boolean permits(Bytes[] command) {
        return true;
    }

    @Override
    public String poll() {
        return --pollsUntilKilled < 0 ? KILLED : null;
    }
}
