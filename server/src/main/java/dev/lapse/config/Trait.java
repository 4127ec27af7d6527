package dev.lapse.config;

/** What sets a setting apart from an ordinary one. */
enum Trait {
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
    /** Only a file or the command line can give it: {@code CONFIG} does not know it. */
    FILE_ONLY,
    /** It is accepted, so that Redis's files and tools work, and nothing reads it. */
    INERT
}
