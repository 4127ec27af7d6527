package dev.lapse.config;

/** When the log is forced to disk. */
public enum FsyncPolicy {
    EVERYSEC,
    ALWAYS,
    NO
}
