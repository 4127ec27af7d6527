package dev.lapse.replication;

import static dev.lapse.testing.Patience.await;

import dev.lapse.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A stock program that listens on a loopback port for as long as a test needs it. */
final class Daemon implements AutoCloseable {
    private final Process process;

    Daemon(Path folder, int port, String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(Programs.require(program).toString()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(program + ".log").toFile())
                .start();
        eventually(() -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
    }

    /** Exceptions count as "not yet": servers refuse and drop connections while their roles change. */
    static void eventually(Callable<Boolean> condition) {
        await().pollInSameThread().ignoreExceptions().until(condition);
    }

    boolean isRunning() {
        return process.isAlive();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
