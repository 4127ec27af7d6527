package dev.lapse.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.lapse.testing.Fuzzed;
import java.util.stream.Stream;

/** {@code struct} fails only with its own errors, and its three functions agree. An input is "format|data". */
class StructFuzzTest extends Fuzzed {
    private static final String SCRIPT = """
            local format, data = ARGV[1], ARGV[2]
            local function try(...)
              local results = {pcall(...)}
              if table.remove(results, 1) then return results end
            end
            local size = try(struct.size, format)
            try(struct.unpack, format, data, data:byte(1))
            try(struct.pack, format, data, #data, -1.5, data)
            local values = try(struct.unpack, format, data)
            if values then
              local used = table.remove(values) - 1
              assert(used <= #data, 'unpack went past the end')
              local packed = try(struct.pack, format, unpack(values))
              assert(not size or (size[1] == used and #packed[1] == used), 'the sizes differ')
            end
            return 1
            """;

    private final LuaRig rig = new LuaRig();

    @Override
    protected Stream<byte[]> seeds() {
        return texts(
                ">bBhHi3I|\1\2\3\4\5\6\7\10\11\12\13\14\15",
                "<!4 xlLTfd|" + "\377".repeat(40),
                "Bc0sc2|\3abcde\0fg",
                "!3i33c99999999999|");
    }

    @Override
    protected void check(byte[] input) {
        String[] parts = (new String(input, ISO_8859_1) + "|").split("\\|", 2);
        assertEquals(":1\r\n", rig.run(SCRIPT, parts[0], parts[1]));
    }
}
