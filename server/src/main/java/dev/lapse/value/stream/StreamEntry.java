package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import java.util.List;

/** An entry as it is read from a stream. Fields and values alternate. */
public record StreamEntry(StreamId id, List<Bytes> fieldsAndValues) {}
