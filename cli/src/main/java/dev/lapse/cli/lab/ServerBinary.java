package dev.lapse.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A stock {@code redis-server} or {@code valkey-server} from which to start throwaway nodes. */
record ServerBinary(String program, int majorVersion) {
    private static final Pattern VERSION = Pattern.compile("(?i)server v=(\\d+)\\.");
    private static final long PATIENCE_MILLIS = 10_000;
    private static final String LOG = "server.log";

    /** Asks the program for its version, and refuses one that is not a server from 3.0 on. */
    static ServerBinary of(String program, Pace pace) {
        try {
            Process process = new ProcessBuilder(program, "--version")
                    .redirectErrorStream(true)
                    .start();
            String answer;
            try {
                boolean ended = pace.within(PATIENCE_MILLIS, () -> !process.isAlive());
                answer = ended ? new String(process.getInputStream().readAllBytes(), UTF_8) : "";
            } finally {
                process.destroyForcibly();
            }
            Matcher version = VERSION.matcher(answer);
            if (!version.find() || Integer.parseInt(version.group(1)) < 3) {
                throw new LabException(program + " is not a redis-server or valkey-server of version 3.0 or later");
            }
            return new ServerBinary(program, Integer.parseInt(version.group(1)));
        } catch (IOException e) {
            throw new LabException(String.valueOf(e.getMessage()));
        }
    }

    Server start(Pace pace) {
        try {
            Address address = Address.freeLoopback();
            Path folder = Files.createTempDirectory("lapse-lab-");
            Process process = new ProcessBuilder(command(address, folder))
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve(LOG).toFile())
                    .start();
            Server server = new Server(address, () -> stop(process, folder));
            boolean ready = false;
            try {
                ready = pace.within(PATIENCE_MILLIS, () -> !process.isAlive() || answers(address, process))
                        && process.isAlive();
                if (!ready) {
                    throw new LabException(program + " did not start:\n" + Files.readString(folder.resolve(LOG)));
                }
                return server;
            } finally {
                if (!ready) {
                    server.stop().run();
                }
            }
        } catch (IOException e) {
            throw new LabException("cannot start " + program + ": " + e.getMessage());
        }
    }

    private List<String> command(Address address, Path folder) {
        List<String> command = new ArrayList<>(List.of(program, "--bind", address.host(), "--save", ""));
        command.addAll(List.of("--port", String.valueOf(address.port()), "--dir", folder.toString()));
        if (majorVersion >= 7) {
            command.addAll(List.of("--enable-debug-command", "local", "--repl-diskless-sync-delay", "0"));
        }
        return command;
    }

    /** Another server can take the port between our finding it and the process binding it. It must not be mistaken. */
    private static boolean answers(Address address, Process process) {
        try (Wire wire = Wire.open(address)) {
            long pid = wire.info().number("process_id");
            return pid == process.pid() || process.descendants().anyMatch(child -> child.pid() == pid);
        } catch (WireException notYet) {
            return false;
        }
    }

    private static void stop(Process process, Path folder) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
