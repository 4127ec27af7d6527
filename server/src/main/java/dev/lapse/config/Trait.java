package dev.lapse.config;

/** What sets a setting apart from an ordinary one. */
public enum Trait {
    /** {@code CONFIG SET} refuses it. */
    FIXED,
    /** Its value stays out of logs and error messages. */
    SENSITIVE,
    /** It decides where the server writes, so {@code CONFIG SET} needs {@code enable-protected-configs}. */
    PROTECTED,
    /** {@code CONFIG SET} refuses it while data is loading. */
    NOT_WHILE_LOADING,
    /** Each line adds to the lines before it. */
    REPEATED,
    /** Its watchers run even when it is set to the value that it has, since the file or user behind it may differ. */
    REAPPLIED
}
