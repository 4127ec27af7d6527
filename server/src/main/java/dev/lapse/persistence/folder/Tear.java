package dev.lapse.persistence.folder;

/** The log is good up to this offset in this file. What follows, there and in later files, is to be dropped. */
public record Tear(int fileIndex, long offset) {}
