package dev.lapse.engine.table;

import java.util.regex.Pattern;

/**
 * The commands and categories of Redis 8.8, of the modules that it comes with and of Valkey 9.1 that Lapse may lack. Files
 * written for those servers name them, and only a list tells such a name from a misspelt one.
 */
final class LeftOut {
    private static final Pattern NAMES = Pattern.compile(String.join(
            "|",
            "debug\\|.*",
            "ar(count|del|delrange|get|getrange|grep|info|insert|lastitems|len|mget|mset|next|op|ring|scan|seek|set)",
            "x(ackdel|cfgset|delex|idmprecord|nack)",
            "hotkeys(\\|(get|help|reset|start|stop))?",
            "client\\|import-source",
            "clusterscan",
            "cluster\\|(cancelslotmigrations|getslotmigrations|migrateslots|migration|slot-stats)",
            "v(add|card|dim|emb|getattr|info|ismember|links|randmember|range|rem|setattr|sim)",
            "(bf|cf|cms|_?ft|json|search|tdigest|timeseries|topk|ts)\\.[a-z_.|]+",
            "@(array|bloom|cms|cuckoo|json|search|tdigest|timeseries|topk)"));

    private LeftOut() {}

    static boolean includes(String name) {
        return NAMES.matcher(name).matches();
    }
}
