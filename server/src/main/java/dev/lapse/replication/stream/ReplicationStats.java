package dev.lapse.replication.stream;

import dev.lapse.engine.report.Info;

/** Replication's counters, since the start or the last {@code CONFIG RESETSTAT}. */
public final class ReplicationStats {
    public long fullSyncs;
    public long partialSyncs;
    public long refusedPartialSyncs;
    public long inputBytes;
    public long outputBytes;

    /** The primary's commands that failed on a key which a client of this replica had taken over. */
    public long skippedCommands;

    void describe(Info.Fields fields) {
        fields.add("sync_full", fullSyncs)
                .add("sync_partial_ok", partialSyncs)
                .add("sync_partial_err", refusedPartialSyncs)
                .add("total_net_repl_input_bytes", inputBytes)
                .add("total_net_repl_output_bytes", outputBytes)
                .add("unexpected_error_replies", skippedCommands);
    }

    void reset() {
        fullSyncs = 0;
        partialSyncs = 0;
        refusedPartialSyncs = 0;
        inputBytes = 0;
        outputBytes = 0;
        skippedCommands = 0;
    }
}
