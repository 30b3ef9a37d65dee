package org.fairlot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ConformanceTest {
    @TestFactory
    Stream<DynamicTest> historiesGiveTheirRecordedAnswers() throws IOException {
        List<Path> scripts;
        try (Stream<Path> files = Files.walk(Path.of("../../tests/data/conformance"))) {
            scripts = files.filter(file -> file.toString().endsWith(".script")).collect(Collectors.toList());
        }
        assertTrue(scripts.size() >= 94, "scripts are missing");
        return scripts.stream().sorted()
                .map(file -> DynamicTest.dynamicTest(file.toString(), () -> check(file)));
    }

    private static void check(Path script) throws IOException {
        List<String> lines = Files.readAllLines(script);
        try (Replay replay = new Replay()) {
            for (int at = 0; at < lines.size(); ) {
                String command = lines.get(at++);
                if (command.isEmpty() || command.startsWith("#")) {
                    continue;
                }
                String place = script + ":" + at;
                List<String> expected = new ArrayList<>();
                while (at < lines.size() && lines.get(at).startsWith("> ")) {
                    expected.add(lines.get(at++).substring(2));
                }
                assertEquals(expected, replay.run(command), place);
            }
        }
    }
}
