package dev.lapse.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.Value;
import dev.lapse.value.string.StringValue;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Encodings that no sample holds, and input that is damaged. In the tables, each key is "k". */
class RdbReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            REDIS0003 | 09 016b 09 01 0166 0102 76 7878 ff       | {type=hash, value={f=v}}
            REDIS0006 | fd 01000000 00 016b c1 18fc              | {deadline=1000, type=string, value=-1000}
            REDIS0006 | 03 016b 02 0161 03312e35 0162 ff         | {type=zset, value=[b, -inf, a, 1.5]}
            REDIS0009 | 0e 016b 01 10 10000000 0d000000 0200 000161 03f8 ff | {type=list, value=[a, 7]}
            REDIS0012 | f4 010203 f8 05 f9 07 12 016b 01 01 0161 | {type=list, value=[a]}
            REDIS0012 | 16 016b 02 09 0166 0176 00 0167 0177     | {field deadlines={f=9}, type=hash, value={f=v, g=w}}
            REDIS0012 | 17 016b 0f 0f000000 0300 816602 817602 0901 ff | {field deadlines={f=9}, type=hash, value={f=v}}
            VALKEY080 | 16 016b 02 0166 0176 0900000000000000 0167 0177 ffffffffffffffff \
                      | {field deadlines={f=9}, type=hash, value={f=v, g=w}}
            REDIS0009 | 0f 016b 00 00 0501 01 0167 0000 00 00    | {type=stream, value=[]}
            REDIS0013 | 1a 016b 00 00 0501 0000 0000 01 00 0505 01 0170 01 0169 0501 0100 | {type=stream, value=[]}
            REDIS0014 | 1b 016b 00 00 0501 0000 0000 01 01 0167 0000 00 00 00 00 0505 00 0000 | {type=stream, value=[]}
            REDIS0017 | 00 016b 0176                             | {type=string, value=v}
            VALKEY099 | f3 016a 01 00 05 00 016b 0176            | {type=string, value=v}
            REDIS0009 | 0f 016b 00 07 0501 00                    | {type=stream, value=[]}
            REDIS0010 | f7 81 45e25238df912c03 0202 0105 03 00000000 04 0000000000000000 05 0161 00 00 016b 0176 \
                      | {type=string, value=v}
            REDIS0015 | f2 07 01 0166 20 016b 07 0176            | {type=hash, value={f=v}}
            REDIS0015 | f2 07 01 0166 1e 016b 0c 0c000000 0200 0701 817602 ff | {type=hash, value={f=v}}
            REDIS0006 | fd 01000000 02 0165 00 00 016b 0176      | {type=string, value=v}
            """)
    void reads(String header, String records, String expected) throws IOException {
        assertThat(Contents.of(snapshot(header, records))).hasToString("{0/k=" + expected + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            REDIS0099 | 00 016b 0176                  | RDB version 99 is not supported
            REDIS0017 | f1 ff                         | type 241 of Redis's RDB version 17 is not supported
            VALKEY082 | f2 07 01 0166                 | type 242 of Valkey's RDB version 82 is not supported
            REDIS0014 | 1c 016b 00                    | Redis's arrays are not supported
            REDIS0014 | 1d 016b 00                    | type 29 of Redis's RDB version 14 is not supported
            REDIS0013 | 1a 016b 00 00 0501 0000 0000 01 00 0005 | a stream's IDMP limits are out of range
            REDIS0009 | 0f 016b 00 00 0501 00 fa 0c 6c617073652d73747265616d 03 010167 | a note on a stream is damaged
            REDIS0080 | 00 016b 0176                  | RDB version 80 is not supported
            RADIS0010 | 00 016b 0176                  | there is no RDB header at offset 0
            REDIS0010 | 07 016b 81 45e25238df912c03   | data of the module type 'ReJSON-RL' is not supported
            REDIS0010 | f7 81 45e25238df912c03 09     | a module's record is damaged
            REDIS0010 | 63 016b 0176                  | type 99 of Redis's RDB version 10 is not supported at offset 10
            VALKEY081 | 17 016b 0176                  | type 23 of Valkey's RDB version 81 is not supported
            REDIS0013 | f3 01                         | module data on a key is not supported
            REDIS0010 | 00 016b 80 7fffff00           | the data ends too early
            REDIS0010 | 00 016b 81 ffffffffffffffff   | a string is too long
            REDIS0010 | 00 016b c3 01 80 7fffff00 00  | a compressed string is damaged
            REDIS0010 | 00 016b c3 02 03 2005         | a compressed string is damaged
            REDIS0010 | 02 016b 02 0161 0161          | a set has a member twice
            REDIS0010 | 04 016b 02 0161 00 0161 00    | a hash has a field twice
            REDIS0010 | 03 016b 02 0161 fe 0161 ff    | a sorted set has a member twice
            REDIS0010 | 05 016b 01 0161 000000000000f87f | a score is not a number
            REDIS0010 | 10 016b 0a 0a000000 0100 816602 ff | a listpack is damaged
            REDIS0010 | ff 0100000000000000           | the checksum does not match
            """)
    void refuses(String header, String records, String problem) {
        assertThatThrownBy(() -> Contents.of(snapshot(header, records)))
                .isInstanceOf(RdbFormatException.class)
                .hasMessageStartingWith(problem);
    }

    private static byte[] snapshot(String header, String records) {
        byte[] rest = HexFormat.of().parseHex(records.replace(" ", "") + "ff" + "00".repeat(8));
        return new Buffer().put(header).put(rest).view().toArray();
    }

    @Test
    void checksumIsRedissWhereverTheInputIsCut() {
        byte[] digits = Bytes.of("123456789").toArray();

        for (int cut = 0; cut <= digits.length; cut++) {
            assertThat(Crc64.update(Crc64.update(0, digits, 0, cut), digits, cut, digits.length - cut))
                    .isEqualTo(0xe9c6d914c4b8d9caL);
        }
    }

    @Test
    void stringsOfEverySizeSurviveCompression() throws IOException {
        Random random = new Random(1);
        for (int length = 1; length < 3_000_000; length += 1 + length / 2) {
            byte[] text = new byte[length];
            int letters = 1 << random.nextInt(9);
            for (int at = 0; at < length; at++) {
                text[at] = (byte) random.nextInt(letters);
            }
            Value restored = DumpPayload.value(
                    DumpPayload.of(StringValue.of(ChunkPool.onHeap(), Bytes.wrap(text))), length, ChunkPool.onHeap());
            assertThat(((StringValue) restored).read()).isEqualTo(Bytes.wrap(text));
        }
    }

    @Test
    void payloadOfAnEmptyCollectionIsRefused() {
        Bytes emptySet = DumpPayload.seal(new Buffer().put(Format.SET).put(0), 10);

        assertThatThrownBy(() -> DumpPayload.value(emptySet, 100, ChunkPool.onHeap()))
                .hasMessageStartingWith("a collection is empty");
    }

    /** Each collection keeps the encoding that its server gave it, so that damage reaches every decoder. */
    @ParameterizedTest
    @FieldSource("dev.lapse.rdb.SampleSnapshotsTest#SERVERS")
    void damagedPayloadIsRefusedOrGivesASoundValue(String server) throws IOException {
        byte[] snapshot = Contents.sample(server + ".rdb");
        Random random = new Random(2);
        RdbReader reader = Contents.open(snapshot);
        int refused = 0;
        for (int start = 9; reader.next() != RdbReader.Kind.END; start = (int) reader.offset()) {
            for (int round = 0; reader.value() != null && round < 150; round++) {
                int valueStart = start + 2 + reader.key().length();
                byte[] body = Arrays.copyOfRange(snapshot, valueStart - 1, (int) reader.offset());
                body[0] = snapshot[start];
                body[random.nextInt(Math.min(body.length, 200))] = (byte) random.nextInt();
                Value value;
                try {
                    value = DumpPayload.value(
                            DumpPayload.seal(new Buffer().put(body), 12), 1 << 20, ChunkPool.onHeap());
                } catch (RdbFormatException expected) {
                    refused++;
                    continue;
                }
                assertThat(Contents.of(DumpPayload.value(DumpPayload.of(value), 1 << 20, ChunkPool.onHeap())))
                        .isEqualTo(Contents.of(value));
            }
        }
        assertThat(refused).isPositive();
    }
}
