package dev.lapse.ratis;

import dev.lapse.host.FolderDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;

/**
 * The files of Ratis's log, as they are on the disk. Ratis refuses a record that a power cut has torn, and takes some damage
 * for the end of the log, so they are checked here before it opens them.
 */
final class Segments {
    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_(\\d+)|(\\d+)-(\\d+))");
    private static final int OPEN = -1;

    /** {@code last} is {@link #OPEN} while entries are added. */
    record Segment(Path file, long first, long last) {
        boolean isOpen() {
            return last == OPEN;
        }
    }

    private Segments() {}

    static String nameOfClosed(long first, long last) {
        return "log_" + first + "-" + last;
    }

    /** Oldest first. */
    static List<Segment> in(Path folder) throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (String file : new FolderDisk(folder).list("")) {
            Matcher name = NAME.matcher(file);
            if (name.matches()) {
                boolean open = name.group(1) != null;
                segments.add(new Segment(
                        folder.resolve(file),
                        Long.parseLong(name.group(open ? 1 : 2)),
                        open ? OPEN : Long.parseLong(name.group(3))));
            }
        }
        segments.sort(Comparator.comparingLong(Segment::first));
        return segments;
    }

    /**
     * Hands over the entries after the snapshot, and returns the last index. Only if none is damaged does it cut off a torn
     * record, and delete the segments that the snapshot has made needless.
     */
    static long checkAndRepair(Path folder, long snapshotIndex, Consumer<LogEntryProto> entries) throws IOException {
        List<Segment> segments = in(folder);
        List<Path> needless = new ArrayList<>();
        long next = snapshotIndex + 1;
        SegmentReader torn = null;
        for (Segment segment : segments) {
            if (!segment.isOpen() && segment.last() <= snapshotIndex) {
                needless.add(segment.file());
                continue;
            }
            if (segment.first() > next) {
                throw MemberFolder.damaged(folder, "entries " + next + " to " + (segment.first() - 1) + " are missing");
            }
            SegmentReader reader = new SegmentReader(segment);
            for (LogEntryProto entry = reader.next(); entry != null; entry = reader.next()) {
                if (entry.getIndex() == next) {
                    entries.accept(entry);
                    next++;
                }
            }
            boolean isLast = segment.equals(segments.get(segments.size() - 1));
            if ((segment.isOpen() && isLast) ? !reader.endsOrIsTorn() : !reader.isComplete()) {
                throw MemberFolder.damaged(segment.file(), "entry " + reader.nextIndex() + " cannot be read");
            }
            if (reader.nextIndex() <= Math.max(snapshotIndex + 1, segment.first())) {
                needless.add(segment.file());
            } else if (segment.isOpen()) {
                torn = reader;
            }
        }
        for (Path file : needless) {
            Files.delete(file);
        }
        if (torn != null) {
            torn.cutOffRest();
        }
        return next - 1;
    }
}
