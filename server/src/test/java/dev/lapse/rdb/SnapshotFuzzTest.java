package dev.lapse.rdb;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lapse.bytes.Buffer;
import dev.lapse.testing.Fuzzed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/** Any file is refused as damaged, or holds data that Lapse can write and read again unchanged. */
class SnapshotFuzzTest extends Fuzzed {
    @Override
    protected Stream<byte[]> seeds() throws IOException {
        return Stream.concat(
                SampleRecord.all().stream().map(SnapshotFuzzTest::fileOf),
                texts("VALKEY080\372\1a\1b\376\1\373\1\1\374\1\2\3\4\5\6\0\0\370\7\371\5\0\1k\1v\365\1f\377"));
    }

    private static byte[] fileOf(SampleRecord record) {
        Buffer file = new Buffer().put("REDIS%04d".formatted(record.version()));
        return file.put(record.type())
                .put("\1k")
                .put(record.value())
                .put(Format.END)
                .view()
                .toArray();
    }

    @Override
    protected void check(byte[] input) throws IOException {
        // A checksum of zero is not compared, which lets a changed file through to the end.
        byte[] file = Arrays.copyOf(input, input.length + Long.BYTES);
        boolean skimmed = skims(file);
        Map<String, Map<String, Object>> contents;
        try {
            contents = Contents.of(file);
        } catch (RdbFormatException refused) {
            return;
        }
        assertTrue(skimmed, "the reader that builds no values refused a good file");
        assertEquals(contents, Contents.of(Contents.rewritten(file, true)));
    }

    private static boolean skims(byte[] file) throws IOException {
        try {
            RdbReader reader = RdbReader.openWithoutValues(new ByteArrayInputStream(file));
            RdbReader.Kind kind;
            do {
                kind = reader.next();
            } while (kind != RdbReader.Kind.END);
            return true;
        } catch (RdbFormatException refused) {
            return false;
        }
    }
}
