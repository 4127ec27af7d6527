package dev.lapse.jobguard;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the jobs write to. It stands for a database or a file store, which knows nothing of locks: it only refuses a token
 * that is less than one it has seen for that job.
 */
final class Ledger {
    /** One step of a job, counted from 1. */
    record Entry(int step, String worker) {}

    private final Map<String, Long> greatestTokens = new HashMap<>();
    private final Map<String, List<Entry>> entries = new HashMap<>();

    /** Shuts out the job's earlier holders, and returns how many steps they did. */
    synchronized int open(String job, long token) {
        greatestTokens.merge(job, token, Math::max);
        return entries(job).size();
    }

    /** The check and the write are one step, or a holder could pause between them. */
    synchronized boolean write(String job, long token, Entry entry) {
        if (greatestTokens.merge(job, token, Math::max) > token) {
            return false;
        }
        return entries.computeIfAbsent(job, first -> new ArrayList<>()).add(entry);
    }

    synchronized List<Entry> entries(String job) {
        return List.copyOf(entries.getOrDefault(job, List.of()));
    }
}
