package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One key as a real server encoded it, cut out of a sample snapshot. */
record SampleRecord(int version, int type, Bytes value) {
    private static final int MAX_BYTES = 1024;
    private static final int FIRST_OPCODE = 0xf0;
    private static final int PER_TYPE = 3;

    /** A few small ones in each encoding. */
    static List<SampleRecord> all() throws IOException {
        List<SampleRecord> records = new ArrayList<>();
        Map<Integer, Integer> taken = new HashMap<>();
        for (String name : List.of("redis-7.4.1.rdb", "redis-7.0.15.rdb", "redis-3.0.7.rdb")) {
            for (SampleRecord record : in(Bytes.wrap(Contents.sample(name)))) {
                if (taken.merge(record.type, 1, Integer::sum) <= PER_TYPE) {
                    records.add(record);
                }
            }
        }
        return records;
    }

    private static List<SampleRecord> in(Bytes snapshot) throws IOException {
        List<SampleRecord> records = new ArrayList<>();
        int version = Integer.parseInt(snapshot.slice(5, 9).toString());
        RdbReader reader = Contents.open(snapshot.toArray());
        for (int start = (int) reader.offset(); reader.next() != RdbReader.Kind.END; start = (int) reader.offset()) {
            Bytes record = snapshot.slice(start, (int) reader.offset());
            RdbInput input = new RdbInput(record, MAX_BYTES, bytes -> {});
            int type = input.unsignedByte();
            if (type < FIRST_OPCODE && record.length() <= MAX_BYTES) {
                input.skipStrings(1);
                int valueStart = (int) input.offset();
                records.add(new SampleRecord(version, type, record.slice(valueStart, record.length())));
            }
        }
        return records;
    }
}
