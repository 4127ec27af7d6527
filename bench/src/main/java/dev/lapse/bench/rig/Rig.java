package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One contender's processes and files for one row. Closing it, from any thread, leaves none of them behind. */
public final class Rig implements AutoCloseable {
    private static final List<String> NO_DISK =
            List.of("--save", "", "--appendonly", "no", "--repl-diskless-sync-delay", "0");

    /** A shell's exit status when it finds no such command. */
    private static final int NOT_FOUND = 127;

    private final String program;
    private final int shrink;
    private final boolean keepsAwake;
    private final Path folder;
    private final List<Process> children = new ArrayList<>();
    private final List<Path> serverLogs = new ArrayList<>();
    private boolean closed;

    /**
     * @param program a shell command that starts a server, given directives
     * @param shrink by how much to divide every size
     * @param keepsAwake whether no core may halt while a rate is measured
     */
    public Rig(String program, int shrink, boolean keepsAwake) throws IOException {
        this.program = program;
        this.shrink = shrink;
        this.keepsAwake = keepsAwake;
        this.folder = Files.createTempDirectory("lapse-bench-");
    }

    /** A count or a duration, as large as this run wants it. */
    public int scaled(int fullSize) {
        return Math.max(1, fullSize / shrink);
    }

    /** Starts a server that keeps nothing on disk, unless the directives say so. */
    public Server start(String... directives) throws IOException {
        return start(Stream.concat(NO_DISK.stream(), Stream.of(directives)).toList());
    }

    public Server startWithDefaults() throws IOException {
        return start(List.of());
    }

    private Server start(List<String> directives) throws IOException {
        return start(freePort(), directives);
    }

    Server start(int port, List<String> directives) throws IOException {
        Path home = newHome();
        List<String> command =
                command(List.of("--bind", Server.HOST, "--port", String.valueOf(port), "--dir", home.toString()));
        command.addAll(directives);
        return new Server(this, command, home, port);
    }

    /** A folder for a server's files and its log. */
    synchronized Path newHome() throws IOException {
        Path home = Files.createTempDirectory(folder, "server-");
        serverLogs.add(Files.createFile(home.resolve(Server.LOG)));
        return home;
    }

    List<String> command(List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec " + program + " \"$@\"", "sh"));
        command.addAll(arguments);
        return command;
    }

    /** What the program prints when asked for its version, or the shell when there is no such program. */
    public String version() throws IOException {
        Path answer = folder.resolve("version.log");
        spawn(command(List.of("--version")), answer).onExit().join();
        return Files.readString(answer);
    }

    public boolean isInstalled() throws IOException {
        return spawn(command(List.of("--version")), folder.resolve("version.log"))
                        .onExit()
                        .join()
                        .exitValue()
                != NOT_FOUND;
    }

    /** Runs a tool to its end, which must be a good one, and returns what it printed. */
    public String run(List<String> command) throws IOException {
        Path log = folder.resolve("tool.log");
        int status = spawn(command, log).onExit().join().exitValue();
        String output = Files.readString(log).strip();
        check(status == 0, command.get(0) + " failed: " + output);
        return output;
    }

    /** A place for a file that goes with the rig. */
    public Path file(String name) {
        return folder.resolve(name);
    }

    /** What the servers have logged so far. */
    public synchronized String logs() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path log : closed ? List.<Path>of() : serverLogs) {
            text.append("--- ").append(program).append('\n').append(Files.readString(log));
        }
        return text.toString();
    }

    /** It does nothing unless the run asks for it. */
    AwakeCores keepAwake() throws IOException {
        return new AwakeCores(
                this, keepsAwake ? Runtime.getRuntime().availableProcessors() : 0, folder.resolve("awake.log"));
    }

    synchronized Process spawn(List<String> command, Path log) throws IOException {
        check(!closed, "the run was stopped");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        children.add(child);
        return child;
    }

    /** Ends a process together with whatever it forked. */
    public static void kill(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> forks = process.descendants().toList();
            process.destroyForcibly();
            forks.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }

    static List<Integer> freePorts(int count) {
        return Stream.generate(Rig::freePort).distinct().limit(count).toList();
    }

    public static int freePort() {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        children.forEach(Rig::kill);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
