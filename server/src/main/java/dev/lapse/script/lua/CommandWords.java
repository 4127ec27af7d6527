package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.resp.ErrorReply;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the arguments of {@code redis.call}. Copying a string out of Lua costs several times a table lookup, and scripts
 * use the same few words again and again, so a Lua table numbers the short strings that were copied lately.
 */
final class CommandWords {
    private static final int MAX_REMEMBERED = 256;
    private static final int MAX_REMEMBERED_BYTES = 128;
    private static final int WORDS_PER_TIDY = 8;

    private final List<Bytes> remembered = new ArrayList<>();
    private int numbering;

    CommandWords(LuaStack stack) {
        stack.pushTable(0, 0);
        numbering = stack.keep();
    }

    /** Empties the stack into a command. Its words may be shared with other commands, and must not be changed. */
    Bytes[] take(LuaStack stack) {
        Bytes[] command = new Bytes[stack.top()];
        if (command.length == 0) {
            throw new ErrorReply("ERR Please specify at least one argument for this redis lib call");
        }
        if (remembered.size() == MAX_REMEMBERED) {
            forget(stack);
        }
        int table = command.length + 1;
        stack.pushKept(numbering);
        long totalBytes = 0;
        for (int i = 0; i < command.length; i++) {
            int number = stack.pushNumberAt(table, i + 1);
            command[i] = number > 0 ? remembered.get(number - 1) : read(stack, table, i + 1);
            totalBytes += command[i].length();
            stack.reserve(totalBytes);
            if ((i + 1) % WORDS_PER_TIDY == 0) {
                stack.setTop(table);
            }
        }
        stack.setTop(0);
        return command;
    }

    private void forget(LuaStack stack) {
        remembered.clear();
        stack.release(numbering);
        stack.pushTable(0, MAX_REMEMBERED);
        numbering = stack.keep();
    }

    private Bytes read(LuaStack stack, int table, int index) {
        LuaType type = stack.type(index);
        if (type == LuaType.NUMBER) {
            // Adding zero turns -0 into 0.
            return Bytes.of(Numbers.formatDouble(stack.number(index) + 0.0));
        }
        if (type != LuaType.STRING) {
            throw new ErrorReply("ERR Lua redis lib command arguments must be strings or integers");
        }
        Bytes word = stack.bytes(index);
        if (word.length() <= MAX_REMEMBERED_BYTES && remembered.size() < MAX_REMEMBERED) {
            remembered.add(word);
            stack.storeNumberAt(table, index, remembered.size());
        }
        return word;
    }
}
