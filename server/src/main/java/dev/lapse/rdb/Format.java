package dev.lapse.rdb;

/** The numbers that the format is made of. */
final class Format {
    static final int STRING = 0;
    static final int LIST = 1;
    static final int SET = 2;
    static final int ZSET_TEXT_SCORES = 3;
    static final int HASH = 4;
    static final int ZSET = 5;
    static final int MODULE_DRAFT = 6;
    static final int MODULE = 7;
    static final int HASH_ZIPMAP = 9;
    static final int LIST_ZIPLIST = 10;
    static final int SET_INTSET = 11;
    static final int ZSET_ZIPLIST = 12;
    static final int HASH_ZIPLIST = 13;
    static final int LIST_OF_ZIPLISTS = 14;
    static final int STREAM = 15;
    static final int HASH_LISTPACK = 16;
    static final int ZSET_LISTPACK = 17;
    static final int LIST_OF_LISTPACKS = 18;
    static final int STREAM_WITH_COUNTERS = 19;
    static final int SET_LISTPACK = 20;
    static final int STREAM_WITH_ACTIVE_TIMES = 21;
    /** Redis and Valkey part ways here: each has its own layout for this type, and its own meaning for later ones. */
    static final int HASH_ABSOLUTE_DEADLINES = 22;

    static final int HASH_LISTPACK_DEADLINES_DRAFT = 23;
    static final int HASH_RELATIVE_DEADLINES = 24;
    static final int HASH_LISTPACK_DEADLINES = 25;
    static final int STREAM_WITH_PRODUCERS = 26;
    static final int STREAM_WITH_RELEASES = 27;
    static final int ARRAY = 28;
    static final int HASH_TEMPLATE_LISTPACK = 29;
    static final int HASH_TEMPLATE_ID_LISTPACK = 30;
    static final int HASH_TEMPLATE_ARRAY = 31;
    static final int HASH_TEMPLATE_ID_ARRAY = 32;

    static final int TEMPLATE = 242;
    /** Module data on a key in Redis, an unfinished slot migration in Valkey. */
    static final int KEY_METADATA = 243;

    static final int SLOT_SIZES = 244;
    static final int FUNCTION = 245;
    static final int FUNCTION_DRAFT = 246;
    static final int MODULE_AUX = 247;
    static final int IDLE = 248;
    static final int FREQUENCY = 249;
    static final int AUX = 250;
    static final int DB_SIZES = 251;
    static final int DEADLINE_MILLIS = 252;
    static final int DEADLINE_SECONDS = 253;
    static final int SELECT_DB = 254;
    static final int END = 255;

    static final int LENGTH_14_BITS = 0x40;
    static final int LENGTH_32_BITS = 0x80;
    static final int LENGTH_64_BITS = 0x81;
    static final int STRING_INT_8 = 0xc0;
    static final int STRING_INT_16 = 0xc1;
    static final int STRING_INT_32 = 0xc2;
    static final int STRING_LZF = 0xc3;

    static final int FIRST_CHECKSUM_VERSION = 5;

    static final int FIRST_TEMPLATE_VERSION = 15;
    private static final int FIRST_VALKEY_VERSION = 80;
    /** The latest deadline of a hash field that Redis loads. */
    static final long MAX_FIELD_DEADLINE = (1L << 48) - 1;

    private Format() {}

    static boolean isValkey(int version) {
        return version >= FIRST_VALKEY_VERSION;
    }
}
