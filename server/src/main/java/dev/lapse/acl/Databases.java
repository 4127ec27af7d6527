package dev.lapse.acl;

import dev.lapse.bytes.Numbers;
import dev.lapse.config.ConfigException;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.Request;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which databases a selector may use. These are Valkey's rules, and without any it may use them all. */
record Databases(@Nullable SortedSet<Integer> numbers, int existing) {
    static final Databases ALL = new Databases(null, 0);
    static final String PREFIX = "db=";

    static Databases none(int existing) {
        return new Databases(new TreeSet<>(), existing);
    }

    /** Reads a rule such as {@code db=0,2}, for a server with so many databases. */
    static Databases parse(String rule, int existing) {
        SortedSet<Integer> numbers = new TreeSet<>();
        for (String number : rule.substring(PREFIX.length()).split(",", -1)) {
            if (!number.matches("[+-]?[0-9]+")) {
                throw Rules.syntaxError();
            }
            BigInteger value = new BigInteger(number);
            if (value.signum() < 0 || value.bitLength() >= Integer.SIZE) {
                throw new ConfigException("The provided database ID is out of range");
            }
            numbers.add(value.intValue());
        }
        return new Databases(numbers, existing);
    }

    boolean allowsEverything() {
        return numbers == null;
    }

    /** Why a request is refused to a client that has selected this database, or null. */
    @Nullable
    Denial check(int selected, Command command, Request request) {
        if (numbers == null) {
            return null;
        }
        for (int word : wordsThatNameOne(command, request)) {
            long named = word < request.count() ? Numbers.parseLong(request.word(word)) : -1;
            // The command itself refuses a database that does not exist.
            if (named >= 0 && named < existing && !numbers.contains((int) named)) {
                return new Denial(Denial.Reason.DATABASE, word);
            }
        }
        boolean allowed = switch (command.fullName()) {
            case "select", "swapdb" -> true;
            case "flushall" -> numbers.headSet(existing).size() == existing;
            default -> numbers.contains(selected) || !usesKeys(command);
        };
        return allowed ? null : new Denial(Denial.Reason.DATABASE, 0);
    }

    private static int[] wordsThatNameOne(Command command, Request request) {
        return switch (command.fullName()) {
            case "select" -> new int[] {1};
            case "swapdb" -> new int[] {1, 2};
            case "move" -> new int[] {2};
            case "copy" ->
                IntStream.range(4, request.count())
                        .filter(word -> request.word(word - 1).is("DB"))
                        .toArray();
            default -> new int[0];
        };
    }

    private static boolean usesKeys(Command command) {
        Set<Category> categories = command.categories();
        return categories.contains(Category.KEYSPACE)
                || categories.contains(Category.READ)
                || categories.contains(Category.WRITE)
                || (!command.keySpecs().isEmpty() && command.group() != Group.PUBSUB);
    }

    /** Nothing if all are allowed, so that Redis reads the line too. */
    List<String> describe() {
        if (numbers == null) {
            return List.of();
        }
        return List.of(
                numbers.isEmpty()
                        ? "resetdbs"
                        : numbers.stream().map(String::valueOf).collect(Collectors.joining(",", PREFIX, "")));
    }
}
