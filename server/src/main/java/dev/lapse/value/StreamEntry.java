package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.List;

/** An entry as it is read from a stream. Fields and values alternate, and are borrowed until the stream changes. */
public record StreamEntry(StreamId id, List<Bytes> fieldsAndValues) {}
