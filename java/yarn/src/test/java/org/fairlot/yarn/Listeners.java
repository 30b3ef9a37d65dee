package org.fairlot.yarn;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Asks Linux where this process listens, which covers servers that no setting mentions. */
final class Listeners {
    private static final String LISTENING = "0A";

    private Listeners() {}

    static List<InetSocketAddress> ofThisProcess() throws IOException {
        Set<String> open = openFiles();
        List<InetSocketAddress> listeners = new ArrayList<>();
        Path net = Path.of("/proc/self/net");
        try (DirectoryStream<Path> tables = Files.newDirectoryStream(net, "{tcp,tcp6}")) {
            for (Path table : tables) {
                for (String line : Files.readAllLines(table)) {
                    String[] fields = line.trim().split("[\\s:]+");
                    if (fields[5].equals(LISTENING) && open.contains("socket:[" + fields[13] + "]")) {
                        int port = Integer.parseInt(fields[2], 16);
                        listeners.add(new InetSocketAddress(address(fields[1]), port));
                    }
                }
            }
        }
        return listeners;
    }

    private static Set<String> openFiles() throws IOException {
        Set<String> open = new HashSet<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    continue;
                }
            }
        }
        return open;
    }

    /** The kernel prints an address as 32-bit words in the machine's byte order. */
    private static InetAddress address(String hex) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < hex.length(); at += 8) {
            bytes.putInt(Integer.parseUnsignedInt(hex, at, at + 8, 16));
        }
        return InetAddress.getByAddress(bytes.array());
    }
}
