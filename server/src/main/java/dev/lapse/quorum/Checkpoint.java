package dev.lapse.quorum;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in the log between two whole bodies, where a snapshot can stand.
 *
 * @param index counts every entry of the log, also those that were skipped
 * @param millis the time of the last entry that counted
 * @param primary whose reign that is
 */
record Checkpoint(
        long index, EntryId id, long millis, @Nullable MemberAddress primary) {
    static final Checkpoint START = new Checkpoint(-1, EntryId.NONE, 0, null);

    private static final String AUX = "lapse-quorum-entry";
    private static final Pattern FIELDS = Pattern.compile("(-?\\d{1,19}) (\\d{1,18}) (\\d{1,18}) (\\S*)");

    /** The index is not in the file: on a primary it is known only once the last entry has been committed. */
    static Checkpoint fromAux(long index, Map<String, String> aux) throws ConsensusException {
        Matcher fields = FIELDS.matcher(aux.getOrDefault(AUX, ""));
        if (!fields.matches()) {
            throw new ConsensusException("it does not say which entry it stands for");
        }
        return new Checkpoint(
                index,
                new EntryId(Long.parseLong(fields.group(1)), Long.parseLong(fields.group(2))),
                Long.parseLong(fields.group(3)),
                fields.group(4).isEmpty() ? null : MemberAddress.parse(fields.group(4)));
    }

    void toAux(BiConsumer<String, String> aux) {
        aux.accept(AUX, id.reign() + " " + id.sequence() + " " + millis + " " + (primary == null ? "" : primary));
    }

    Checkpoint at(long otherIndex) {
        return new Checkpoint(otherIndex, id, millis, primary);
    }
}
