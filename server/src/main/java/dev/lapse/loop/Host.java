package dev.lapse.loop;

import dev.lapse.host.Capacity;
import dev.lapse.host.Clock;
import dev.lapse.host.Network;
import dev.lapse.host.Workers;
import dev.lapse.store.PageSource;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** The world that an engine runs in: the real one, or one that a test steps. */
public record Host(
        Clock clock, Network network, Workers workers, RandomGenerator random, PageSource pages, Capacity capacity) {
    /** Forty hexadecimal digits, the form of run and replication ids. */
    public String randomId() {
        byte[] id = new byte[20];
        random.nextBytes(id);
        return HexFormat.of().formatHex(id);
    }
}
