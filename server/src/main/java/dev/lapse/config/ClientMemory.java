package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;

/** The memory that all clients' buffers may hold: a size, or a percentage of {@code maxmemory}. */
public record ClientMemory(long amount, boolean isPercent) {
    /** The limit, or zero for none. */
    public long bytes(long maxmemory) {
        return isPercent ? maxmemory / 100 * amount : amount;
    }

    static final class SizeOrPercent implements Syntax.Word<ClientMemory> {
        @Override
        public ClientMemory read(Bytes word) {
            boolean isPercent = word.toString().endsWith("%");
            long amount = isPercent ? Numbers.parseLong(word.slice(0, word.length() - 1)) : SizeSyntax.parseBytes(word);
            if (amount < 0) {
                throw new ConfigException("argument must be a memory or percent value");
            }
            if (isPercent && amount > 100) {
                throw new ConfigException("percentage argument must be less or equal to 100");
            }
            return new ClientMemory(amount, isPercent && amount > 0);
        }

        @Override
        public Bytes write(ClientMemory limit) {
            return Bytes.of(limit.amount + (limit.isPercent ? "%" : ""));
        }

        @Override
        public String hint() {
            return "size or percentage";
        }
    }
}
