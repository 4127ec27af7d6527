package dev.lapse.engine.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The engine's counters, since the start or the last {@code CONFIG RESETSTAT}. */
public final class Stats {
    /** Scripts can make up error codes without end. */
    private static final int MAX_ERROR_CODES = 128;

    private static final int MAX_CODE_LENGTH = 32;

    /** Messages that clients did not ask for. It is never reset. */
    public long pushes;

    public long connections;
    public long rejectedConnections;
    public long commands;
    public long errors;
    public long inputBytes;
    public long outputBytes;
    public long reads;
    public long writes;
    public long queryLimitDisconnections;
    public long outputLimitDisconnections;
    public long evictedClients;

    private final Map<String, Long> errorsByCode = new TreeMap<>();
    private final List<Runnable> resets = new ArrayList<>();

    public Map<String, Long> errorsByCode() {
        return errorsByCode;
    }

    public void countError(String error) {
        errors++;
        // A script chooses its error. Line breaks reach the client as spaces, and must not reach INFO.
        int space = error.replace('\r', ' ').replace('\n', ' ').indexOf(' ');
        String code = space < 0 || space > MAX_CODE_LENGTH ? "ERR" : error.substring(0, space);
        if (errorsByCode.size() < MAX_ERROR_CODES || errorsByCode.containsKey(code)) {
            errorsByCode.merge(code, 1L, Long::sum);
        }
    }

    /** Lets a feature zero its own counters along with these. */
    public void onReset(Runnable action) {
        resets.add(action);
    }

    public void reset() {
        connections = 0;
        rejectedConnections = 0;
        commands = 0;
        errors = 0;
        inputBytes = 0;
        outputBytes = 0;
        reads = 0;
        writes = 0;
        queryLimitDisconnections = 0;
        outputLimitDisconnections = 0;
        evictedClients = 0;
        errorsByCode.clear();
        resets.forEach(Runnable::run);
    }
}
