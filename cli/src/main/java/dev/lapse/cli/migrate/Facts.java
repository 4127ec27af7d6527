package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a server said of itself before anything was changed.
 *
 * @param commands every command and subcommand that it has, in lower case
 * @param writesCalled those that change data and that have been called
 * @param clockMillis how far its clock is ahead of this machine's
 */
record Facts(
        String name,
        Info info,
        Map<String, String> settings,
        Set<String> commands,
        Set<String> writesCalled,
        Set<String> modules,
        long clockMillis) {

    static Facts of(Server server, Info info) {
        Set<String> commands = new HashSet<>();
        Set<String> writes = new HashSet<>();
        server.list("COMMAND").forEach(command -> describe((List<?>) command, commands, writes));
        writes.retainAll(info.commandsCalled());
        Set<String> modules = ((List<?>) server.attempt("MODULE", "LIST").orElse(List.of()))
                .stream()
                        .map(module -> Wire.fields(module).getOrDefault("name", ""))
                        .collect(Collectors.toSet());
        Map<String, String> settings = Wire.fields(server.call("CONFIG", "GET", "*"));
        return new Facts(server.toString(), info, settings, commands, writes, modules, clockMillis(server));
    }

    private static void describe(List<?> command, Set<String> commands, Set<String> writes) {
        String name = Wire.text(command.get(0)).toLowerCase(Locale.ROOT);
        commands.add(name);
        if (((List<?>) command.get(2)).stream().map(Wire::text).anyMatch("write"::equals)) {
            writes.add(name);
        }
        ((List<?>) command.get(9)).forEach(subcommand -> describe((List<?>) subcommand, commands, writes));
    }

    private static long clockMillis(Server server) {
        long sentMillis = System.currentTimeMillis();
        long millis = server.timeMicros() / 1000;
        return millis - (sentMillis + System.currentTimeMillis()) / 2;
    }

    String setting(String directive) {
        return settings.getOrDefault(directive, "");
    }

    long number(String directive) {
        return setting(directive).isEmpty() ? 0 : Long.parseLong(setting(directive));
    }

    boolean isOn(String directive) {
        return setting(directive).equals("yes");
    }

    /** The port on which it takes links of its own kind, plain or TLS. */
    int linkPort() {
        return (int) number(isOn("tls-replication") ? "tls-port" : "port");
    }
}
