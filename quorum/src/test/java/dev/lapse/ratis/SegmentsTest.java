package dev.lapse.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.consensus.ConsensusException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentsTest {
    @TempDir
    Path folder;

    @Test
    void aLastRecordThatStopsAtAnyByteIsCutOff() throws IOException {
        int intact = Files.readAllBytes(write("log_inprogress_0", 0, 1)).length;
        Path file = write("log_inprogress_0", 0, 2);
        byte[] whole = Files.readAllBytes(file);
        for (int written = intact;
                written < whole.length;
                written += written > whole.length - 9 || written < intact + 9 ? 1 : 97) {
            for (int length : new int[] {written, 1 << 13}) {
                Files.write(file, Arrays.copyOf(Arrays.copyOf(whole, written), length));
                assertThat(lastIndex(-1)).isEqualTo(1);
                assertThat(file).hasSize(intact);
            }
        }
    }

    @Test
    void aMissingSectorIsATearOnlyInTheLastRecord() throws IOException {
        Path file = write("log_inprogress_0", 0, 2);
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, withoutSector(whole, 7));
        assertThat(lastIndex(-1)).isEqualTo(1);
        Files.write(file, withoutSector(whole, 4));
        assertDamaged(-1, "entry 1 cannot be read");
    }

    @Test
    void aWrongBitIsDamage() throws IOException {
        int lastRecord = Files.readAllBytes(write("log_inprogress_0", 0, 1)).length;
        Path file = write("log_inprogress_0", 0, 2);
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at += at < 30 || Math.abs(at - lastRecord) < 30 ? 1 : 89) {
            for (int bit : new int[] {1, 0x40}) {
                byte[] damaged = Arrays.copyOf(whole, 1 << 15);
                damaged[at] ^= (byte) bit;
                Files.write(file, damaged);
                assertDamaged(-1, "cannot be read");
                assertThat(file).hasSize(damaged.length);
            }
        }
    }

    @Test
    void aClosedSegmentHasToBeWholeAndToFollowTheOneBefore() throws IOException {
        write("log_0-2", 0, 1);
        assertDamaged(-1, "entry 2 cannot be read");
        write("log_0-2", 0, 2);
        write("log_inprogress_5", 5, 6);
        assertDamaged(-1, "entries 3 to 4 are missing");
        assertThat(lastIndex(4)).isEqualTo(6);
    }

    @Test
    void aLogThatEndsBeforeTheSnapshotIsDeleted() throws IOException {
        write("log_0-2", 0, 2);
        write("log_inprogress_3", 3, 4);
        assertThat(lastIndex(9)).isEqualTo(9);
        assertThat(folder).isEmptyDirectory();
    }

    private long lastIndex(long snapshotIndex) throws IOException {
        return Segments.checkAndRepair(folder, snapshotIndex, entry -> {});
    }

    private void assertDamaged(long snapshotIndex, String how) {
        assertThatThrownBy(() -> lastIndex(snapshotIndex))
                .isInstanceOf(ConsensusException.class)
                .hasMessageContaining(how);
    }

    private static byte[] withoutSector(byte[] whole, int sector) {
        byte[] torn = whole.clone();
        Arrays.fill(torn, sector * 512, (sector + 1) * 512, (byte) 0);
        return torn;
    }

    /** With Ratis's own writer, and 1,500 bytes in each entry. */
    private Path write(String name, long first, long last) throws IOException {
        Path file = folder.resolve(name);
        try (var out = new SegmentedRaftLogOutputStream(
                file.toFile(), false, 1 << 20, 1 << 12, ByteBuffer.allocate(1 << 16))) {
            for (long index = first; index <= last; index++) {
                LogEntryProto.Builder entry =
                        LogEntryProto.newBuilder().setTerm(1).setIndex(index);
                entry.getStateMachineLogEntryBuilder().setLogData(ByteString.copyFromUtf8("x".repeat(1500)));
                out.write(entry.build());
            }
        }
        return file;
    }
}
