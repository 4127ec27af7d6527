package dev.lapse.cli;

import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Text;
import dev.lapse.config.ConfigException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lapse ping}. */
@Command(
        name = "ping",
        header = "Tells by its exit code whether a server is ready, for a probe.",
        description =
                "Exits with 0 if the server answers PONG, and with 1 if it is loading, is out of touch with its quorum,"
                        + " refuses the login or does not answer. The password may come from REDISCLI_AUTH or, for this machine,"
                        + " from REDIS_PASSWORD or REDIS_ARGS.",
        sortOptions = false,
        abbreviateSynopsis = true,
        exitCodeOnInvalidInput = PingCommand.NOT_READY,
        footerHeading = "%nExamples:%n",
        footer = {"  lapse ping", "  lapse ping --timeout 500 redis://localhost:6380"})
final class PingCommand implements Callable<Integer> {
    /** Docker reserves every other code. */
    static final int NOT_READY = 1;

    private static final String DEFAULT_PORT = "6379";

    @Parameters(
            paramLabel = "URI",
            arity = "0..1",
            description = "Default: this machine, on the port in REDIS_ARGS or else 6379.")
    private @Nullable String uri;

    @Option(names = "--timeout", paramLabel = "MS", description = "How long to wait. Default: ${DEFAULT-VALUE}.")
    private long timeoutMillis = 3000;

    @Mixin
    private Access access = new Access();

    PingCommand() {}

    PingCommand(@Nullable String uri) {
        this.uri = uri;
    }

    @Override
    public Integer call() throws InterruptedException {
        return run(new Environment(System.getenv()), new PrintWriter(System.out, true, Charset.defaultCharset()));
    }

    int run(Environment environment, PrintWriter out) throws InterruptedException {
        String answer;
        try {
            answer = askInTime(address(environment));
        } catch (IllegalArgumentException | ConfigException e) {
            answer = String.valueOf(e.getMessage());
        }
        boolean ready = answer.equals("PONG");
        out.println(ready ? answer : "lapse ping: " + answer);
        return ready ? 0 : NOT_READY;
    }

    private Address address(Environment environment) {
        List<String> options = environment.options();
        Address address =
                access.resolve(uri != null ? uri : "redis://127.0.0.1:" + last(options, "--port", DEFAULT_PORT));
        String password = last(options, "--requirepass", environment.password());
        // The server's own password is not for other machines to see.
        boolean local = address.host().matches("localhost|127(\\.\\d+){3}|::1");
        return local && address.user() == null && address.password() == null && !password.isEmpty()
                ? address.as(null, password)
                : address;
    }

    private static String last(List<String> options, String name, String fallback) {
        int at = options.lastIndexOf(name);
        return at < 0 || at + 1 == options.size() ? fallback : options.get(at + 1);
    }

    private String askInTime(Address address) throws InterruptedException {
        FutureTask<String> answer = new FutureTask<>(() -> ask(address));
        Thread asker = new Thread(answer);
        asker.setDaemon(true);
        asker.start();
        try {
            return answer.get(timeoutMillis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return address + " did not answer within " + timeoutMillis + " ms";
        } catch (ExecutionException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private static String ask(Address address) {
        try (Wire wire = Wire.open(address)) {
            String answer = Wire.text(wire.call("PING"));
            // A member of a quorum answers PING whatever becomes of the others.
            String trouble = new Info(Wire.text(wire.attempt("INFO", "quorum").orElse(""))).text("quorum_trouble");
            return trouble.isEmpty() ? answer : Text.printable(trouble);
        } catch (WireException e) {
            return e.getMessage();
        }
    }
}
