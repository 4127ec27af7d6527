package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.host.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code lapse migrate}. */
@Command(
        name = "migrate",
        header = "Makes another running server the primary, without losing a write.",
        description = "Checks both servers and any Sentinels, syncs TO, copies the users, swaps the roles and has the"
                + " Sentinels announce the new primary. FROM ends as its replica, so the way back is the same command.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Examples:",
            "  lapse migrate --dry-run redis://localhost:6379 redis://localhost:6380",
            "  REDISCLI_AUTH=secret lapse migrate redis://old:6379 redis://new:6379",
            "",
            "Exit codes: 0 moved, or the dry run passed; 1 failed or interrupted; 2 refused",
            "with nothing changed; 3 moved, with something left to do by hand."
        })
public final class MigrateCommand implements Callable<Integer> {
    private static final Pattern HOST_AND_PORT = Pattern.compile("\\[?([\\w.:-]+?)]?:([1-9]\\d{0,4})");

    @Parameters(index = "0", paramLabel = "FROM", description = "The redis:// or rediss:// URI of the primary.")
    private String fromUri = "";

    @Parameters(index = "1", paramLabel = "TO", description = "The URI of an empty server, or of a replica of FROM.")
    private String toUri = "";

    @Mixin
    private Options options = new Options();

    @Mixin
    private Access access = new Access();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    /** A signal interrupts the work, and the process then ends with the work's own exit code. */
    @Override
    public Integer call() {
        Thread worker = Thread.currentThread();
        CompletableFuture<Outcome> ended = new CompletableFuture<>();
        Thread onSignal = new Thread(() -> {
            worker.interrupt();
            Runtime.getRuntime().halt(ended.join().exitCode);
        });
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            ended.complete(migrate(new Console(spec.commandLine().getOut())));
            return ended.join().exitCode;
        } finally {
            ended.complete(Outcome.FAILED);
            try {
                Runtime.getRuntime().removeShutdownHook(onSignal);
            } catch (IllegalStateException ignored) {
                // It is running, and ends the process.
            }
        }
    }

    private Outcome migrate(Console console) {
        Preparation.Request request;
        try {
            request = request();
        } catch (IllegalArgumentException e) {
            new Console(spec.commandLine().getErr()).say("lapse migrate: " + e.getMessage());
            return Outcome.REFUSED;
        }
        try {
            return checkAndMove(request, console);
        } finally {
            request.from().close();
            request.to().close();
        }
    }

    private Outcome checkAndMove(Preparation.Request request, Console console) {
        Plan plan = new Plan();
        Optional<Preparation> prepared = Optional.empty();
        try {
            prepared = Preparation.of(request, plan, console);
        } catch (WireException e) {
            plan.problem("%s.", e.getMessage());
        }
        plan.print(console);
        if (prepared.isEmpty() || options.dryRun) {
            console.say("Nothing was changed.");
            return prepared.isEmpty() ? Outcome.REFUSED : Outcome.DONE;
        }
        try {
            return new Migration(prepared.get(), console).run();
        } finally {
            prepared.get().sentinels().close();
        }
    }

    private Preparation.Request request() {
        if (options.maxPauseMillis < 1) {
            throw new IllegalArgumentException("--max-pause must be at least 1");
        }
        List<String> uris = new ArrayList<>(List.of(fromUri, toUri));
        uris.addAll(options.sentinels);
        List<Address> addresses = access.resolve(uris);
        return new Preparation.Request(
                new Server(addresses.get(0)),
                new Server(addresses.get(1)),
                addresses.subList(2, addresses.size()),
                fromAddress(),
                options);
    }

    private @Nullable Endpoint fromAddress() {
        if (options.fromAddress == null) {
            return null;
        }
        Matcher parts = HOST_AND_PORT.matcher(options.fromAddress);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException("--from-address looks like host:port");
        }
        return new Endpoint(parts.group(1), Integer.parseInt(parts.group(2)));
    }
}
