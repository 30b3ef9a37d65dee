package org.fairlot;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the native library that the jar carries. */
final class Loader {
    private Loader() {}

    static void load() {
        String given = System.getProperty("fairlot.library");
        if (given == null) {
            loadBundled(System.getProperty("os.name") + "-" + System.getProperty("os.arch"));
        } else {
            System.load(Path.of(given).toAbsolutePath().toString());
        }
    }

    static void loadBundled(String platform) {
        String name = System.mapLibraryName("fairlot_jni");
        try (InputStream library = Loader.class.getResourceAsStream(platform + "/" + name)) {
            if (library == null) {
                throw new IOException("this jar was not built for that platform");
            }
            // A private directory with a new name, since two class loaders cannot share a library's file.
            Path directory = Files.createTempDirectory("fairlot").toAbsolutePath();
            Path copy = directory.resolve(name);
            try {
                Files.copy(library, copy);
                System.load(copy.toString());
            } finally {
                Files.deleteIfExists(copy);
                Files.delete(directory);
            }
        } catch (IOException | UnsatisfiedLinkError cause) {
            String message = "Fairlot cannot load its native library on " + platform + " (" + cause + "). "
                    + "Build the jar on this platform, which must be a 64-bit Unix, or set the system "
                    + "property fairlot.library to the path of a build of " + name;
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(message).initCause(cause);
        }
    }
}
