package dev.lapse.lua;

/** Where an operand came from, for errors such as "attempt to index local 'job'". */
public record Origin(String kind, LuaString name) {
    public static final String METHOD = "method";
}
