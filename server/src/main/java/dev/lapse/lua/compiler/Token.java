package dev.lapse.lua.compiler;

/** A word or sign of the source. The kind of a keyword or a sign is its spelling. The line is that of its end. */
record Token(String kind, Object value, int start, int end, int line) {
    static final String NAME = "<name>";
    static final String STRING = "<string>";
    static final String NUMBER = "<number>";
    static final String END = "<eof>";
}
