package dev.lapse.cli.remote;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** One reply to {@code INFO}. A field that the server lacks reads as empty text or zero. */
public final class Info {
    private static final String COMMAND_STEM = "cmdstat_";

    private final Map<String, String> fields = new HashMap<>();

    public Info(String reply) {
        reply.lines().forEach(line -> put(line, ":"));
    }

    private void put(String pair, String separator) {
        String[] parts = pair.split(separator, 2);
        if (parts.length == 2) {
            fields.put(parts[0], parts[1]);
        }
    }

    public boolean has(String field) {
        return fields.containsKey(field);
    }

    public String text(String field) {
        return fields.getOrDefault(field, "");
    }

    public long number(String field) {
        return has(field) ? Long.parseLong(text(field)) : 0;
    }

    /** The lines such as {@code db0:keys=1,expires=0} whose name is the stem and a number, by that number. */
    public SortedMap<Integer, Info> numbered(String stem) {
        SortedMap<Integer, Info> lines = new TreeMap<>();
        fields.forEach((name, value) -> {
            if (name.matches(stem + "\\d+")) {
                lines.put(Integer.parseInt(name.substring(stem.length())), pairs(value));
            }
        });
        return lines;
    }

    /** The commands that have run since the statistics were reset, with subcommands as in {@code config|get}. */
    public List<String> commandsCalled() {
        return fields.keySet().stream()
                .filter(name ->
                        name.startsWith(COMMAND_STEM) && pairs(text(name)).number("calls") > 0)
                .map(name -> name.substring(COMMAND_STEM.length()))
                .sorted()
                .toList();
    }

    private static Info pairs(String value) {
        Info line = new Info("");
        for (String pair : value.split(",", -1)) {
            line.put(pair, "=");
        }
        return line;
    }

    /** A figure of the keyspace section, added up over the databases. */
    public long keyspaceTotal(String figure) {
        return numbered("db").values().stream()
                .mapToLong(db -> db.number(figure))
                .sum();
    }

    /** Every key in memory, dead or alive. Lapse's keyspace section may leave the dead out. */
    public long storedKeys() {
        return isLapse() ? number("live_keys") + number("ghost_keys") : keyspaceTotal("keys");
    }

    /** Memory in use, without the buffers of replication, which grow with every write and every delete. */
    public long heldBytes() {
        return number("used_memory") - number("mem_replication_backlog") - number("mem_clients_slaves");
    }

    /** What the keys and values take, roughly, without what any server needs around them. */
    public long dataBytes() {
        return number("used_memory") - number("used_memory_overhead");
    }

    public boolean isLapse() {
        return has("lapse_version");
    }

    public boolean isValkey() {
        return has("valkey_version");
    }

    public boolean isReplica() {
        return text("role").equals("slave");
    }

    public boolean isLinkUp() {
        return text("master_link_status").equals("up");
    }

    /** Or a server that waits to become one. */
    public boolean isQuorumMember() {
        return has("quorum_address");
    }

    public boolean isCluster() {
        return number("cluster_enabled") == 1;
    }

    /** How far this node has come in the replication stream. */
    public long offset() {
        return number(isReplica() ? "slave_repl_offset" : "master_repl_offset");
    }

    /** Whether the two can be in one replication stream. Servers before Redis 4.0 do not say, and pass. */
    public boolean sharesHistoryWith(Info other) {
        return !has("master_replid")
                || !other.has("master_replid")
                || text("master_replid").equals(other.text("master_replid"));
    }

    /** Such as "Redis 7.4.1". Valkey and Lapse also report a Redis version, for the sake of clients. */
    public String product() {
        if (isLapse()) {
            return "Lapse " + text("expiry_mode");
        }
        return isValkey() ? "Valkey " + text("valkey_version") : "Redis " + text("redis_version");
    }
}
