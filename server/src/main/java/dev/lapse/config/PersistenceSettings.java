package dev.lapse.config;

import static dev.lapse.config.Syntaxes.NATURAL;
import static dev.lapse.config.Syntaxes.SIZE;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.oneOf;
import static dev.lapse.config.Trait.FIXED;
import static dev.lapse.config.Trait.NOT_WHILE_LOADING;
import static dev.lapse.config.Trait.PROTECTED;
import static dev.lapse.config.Trait.REPEATED;

import dev.lapse.config.PathSyntaxes.FileName;
import dev.lapse.config.PathSyntaxes.Folder;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Snapshots, the append-only log and shutting down. */
public final class PersistenceSettings {
    static final Section SECTION = new Section(2, "Persistence");

    public static final Setting<Path> DIR = SECTION.add(
            "dir",
            new Folder(),
            Path.of("").toAbsolutePath(),
            "The folder for data, and where relative file names start.",
            PROTECTED,
            NOT_WHILE_LOADING);
    public static final Setting<String> DBFILENAME = SECTION.add(
            "dbfilename",
            new FileName("dbfilename can't be a path, just a filename"),
            "dump.rdb",
            "The snapshot's name.",
            PROTECTED);
    public static final Setting<List<SavePoint>> SAVE = SECTION.add(
            "save",
            new SavePoint.Points(),
            List.of(new SavePoint(3600, 1), new SavePoint(300, 100), new SavePoint(60, 10_000)),
            "Takes a snapshot once any pair is reached; `\"\"` is never.",
            REPEATED);
    public static final Setting<Boolean> STOP_WRITES_ON_BGSAVE_ERROR = SECTION.add(
            "stop-writes-on-bgsave-error", YES_NO, true, "Refuses writes while snapshots are due and failing.");
    public static final Setting<Boolean> RDBCOMPRESSION =
            SECTION.add("rdbcompression", YES_NO, true, "Compresses long strings in snapshots.");
    public static final Setting<Boolean> APPENDONLY = SECTION.add(
            "appendonly", YES_NO, true, "Writes each change to the log before replying.", NOT_WHILE_LOADING);
    public static final Setting<FsyncPolicy> APPENDFSYNC = SECTION.add(
            "appendfsync", oneOf(FsyncPolicy.values()), FsyncPolicy.EVERYSEC, "When the log is forced to disk.");
    public static final Setting<String> APPENDFILENAME = SECTION.add(
            "appendfilename",
            new FileName("appendfilename can't be a path, just a filename"),
            "appendonly.aof",
            "How the names of the log's files begin.",
            FIXED);
    public static final Setting<String> APPENDDIRNAME = SECTION.add(
            "appenddirname",
            new FileName("appenddirname can't be a path, just a dirname"),
            "appendonlydir",
            "The log's folder inside `dir`.",
            FIXED);
    public static final Setting<Integer> AUTO_AOF_REWRITE_PERCENTAGE = SECTION.add(
            "auto-aof-rewrite-percentage",
            NATURAL,
            100,
            "The growth since the last rewrite that starts the next; 0 is never.");
    public static final Setting<Long> AUTO_AOF_REWRITE_MIN_SIZE =
            SECTION.add("auto-aof-rewrite-min-size", SIZE, 64L << 20, "A smaller log is not rewritten unasked.");
    public static final Setting<Boolean> AOF_LOAD_TRUNCATED = SECTION.add(
            "aof-load-truncated", YES_NO, true, "Drops a torn last record at start-up; with `no` it stops the start.");
    public static final Setting<Integer> SHUTDOWN_TIMEOUT =
            SECTION.add("shutdown-timeout", NATURAL, 10, "Seconds that a shutdown waits for replicas to catch up.");
    public static final Setting<Set<ShutdownFlag>> SHUTDOWN_ON_SIGINT = SECTION.add(
            "shutdown-on-sigint", new ShutdownFlag.Flags(), Set.of(), "The options of `SHUTDOWN` that SIGINT implies.");
    public static final Setting<Set<ShutdownFlag>> SHUTDOWN_ON_SIGTERM = SECTION.add(
            "shutdown-on-sigterm",
            new ShutdownFlag.Flags(),
            Set.of(),
            "The options of `SHUTDOWN` that SIGTERM implies.");

    private PersistenceSettings() {}
}
