package dev.lapse.testing;

import java.io.IOException;
import java.nio.file.Path;

/** Makes keys and certificates in a folder. Arguments are separated by single spaces. */
public record Openssl(Path folder) {
    /** Writes an EC key to {@code name.key}, and to {@code name.crt} a certificate, by default a self-signed one. */
    public void certify(String name, String... options) throws IOException, InterruptedException {
        run("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=" + name + " -keyout " + name
                + ".key -out " + name + ".crt " + String.join(" ", options));
    }

    public void run(String arguments) throws IOException, InterruptedException {
        Programs.run(folder, "", "openssl", arguments.strip().split(" "));
    }
}
