package dev.lapse.bench.rig;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An encoded command that is numbered in place, so that sending it makes no garbage. */
public final class Template {
    /** Stands for twelve digits, as it does in redis-benchmark. */
    public static final String NUMBER = "__rand_int__";

    private final byte[] bytes;
    private final int[] slots;

    public Template(List<String> command) {
        String text = command.stream()
                .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
                .collect(Collectors.joining("", "*" + command.size() + "\r\n", ""));
        bytes = text.getBytes(StandardCharsets.US_ASCII);
        slots = IntStream.range(0, text.length())
                .filter(at -> text.startsWith(NUMBER, at))
                .toArray();
    }

    int length() {
        return bytes.length;
    }

    void put(ByteBuffer output, int number) {
        for (int slot : slots) {
            int rest = number;
            for (int at = slot + NUMBER.length() - 1; at >= slot; at--) {
                bytes[at] = (byte) ('0' + rest % 10);
                rest /= 10;
            }
        }
        output.put(bytes);
    }
}
