package dev.podpool.cli;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** The JDK tells the commonest failures of files apart only by their class. */
public final class FileErrors {
    private FileErrors() {}

    /** The file, if it is known, and what is wrong. */
    public static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + ": no such file or folder";
        } else if (failure instanceof AccessDeniedException) {
            return failure.getMessage() + ": permission denied";
        } else if (failure instanceof FileAlreadyExistsException || failure instanceof DirectoryNotEmptyException) {
            return failure.getMessage() + ": something else is in its place";
        }
        return failure instanceof CharacterCodingException
                ? "a file that is not UTF-8 text"
                : String.valueOf(failure.getMessage());
    }
}
