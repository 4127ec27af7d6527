package dev.lapse.persistence.folder;

import java.io.IOException;
import java.nio.file.FileSystemException;

/** The server must not start from these files. The message is one line: the file, the fault and the way out. */
public final class DataException extends IOException {
    private static final long serialVersionUID = 1;

    public DataException(String message) {
        super(message);
    }

    public DataException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The cause in words for an operator. The JDK's file exceptions often carry only a path, so their class helps. */
    public static String reason(Throwable failure) {
        return failure instanceof FileSystemException || failure.getMessage() == null
                ? failure.getClass().getSimpleName() + " " + failure.getMessage()
                : failure.getMessage();
    }
}
