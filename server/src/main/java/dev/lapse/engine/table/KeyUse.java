package dev.lapse.engine.table;

import java.util.List;

/** What a command does with a key, which decides the ACL permission that it needs. */
public enum KeyUse {
    /** Looks only at facts about the value: {@code STRLEN}, {@code TYPE}. */
    INSPECT("RO"),
    /** Returns or copies the value: {@code GET}. */
    READ("RO access"),
    /** Changes the value and returns some of it: {@code INCR}. */
    UPDATE("RW access update"),
    /** Changes the value and returns none of it: {@code HSET}. */
    MODIFY("RW update"),
    /** Only adds to the value: {@code LPUSH}. */
    INSERT("RW insert"),
    /** Replaces the value unseen: {@code SETEX}. */
    OVERWRITE("OW update"),
    /** Removes some of the value and returns it: {@code LPOP}. */
    TAKE("RW access delete"),
    /** Removes some of the value unseen: {@code HDEL}. */
    REMOVE("RW delete"),
    /** Removes the key: {@code DEL}. */
    DELETE("RM delete"),
    /** Names a shard channel: {@code SPUBLISH}. */
    NOT_A_KEY("not_key");

    private final String flags;

    KeyUse(String flags) {
        this.flags = flags;
    }

    /** As {@code COMMAND GETKEYSANDFLAGS} gives them. */
    public List<String> flags() {
        return List.of(flags.split(" "));
    }

    public boolean needsRead() {
        return flags.contains("access");
    }

    public boolean needsWrite() {
        return !flags.startsWith("RO");
    }
}
