package org.fairlot;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PackagingTest {
    private static final Path ROOT = Path.of("../..");

    @Test
    void anUnsupportedPlatformIsNamed() {
        String message = assertThrows(UnsatisfiedLinkError.class, () -> Loader.loadBundled("Plan 9-mips"))
                .getMessage();
        assertTrue(message.contains("on Plan 9-mips") && message.contains("fairlot.library"), message);
    }

    @Test
    void theVersionIsCargos() throws IOException {
        String version = System.getProperty("fairlot.version");
        assertTrue(read("Cargo.toml").contains("\nversion = \"" + version + "\"\n"));
    }

    @Test
    void theManualShowsTheExample() throws IOException {
        String manual = read("docs/java.md");
        assertTrue(manual.contains("```java\n" + read("examples/java/src/main/java/Scheduler.java") + "```"));
        assertTrue(manual.contains("```text\n" + read("examples/java/expected.txt") + "```"));
        String dependency = manual.split("```xml")[1].split("```")[0];
        assertTrue(read("examples/java/pom.xml").replaceAll("\\s", "")
                .contains(dependency.replaceAll("\\s", "")));
    }

    private static String read(String file) throws IOException {
        return Files.readString(ROOT.resolve(file));
    }
}
