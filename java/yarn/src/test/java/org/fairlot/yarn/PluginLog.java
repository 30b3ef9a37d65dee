package org.fairlot.yarn;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** What the plug-in logs until this is closed. */
final class PluginLog extends AppenderSkeleton implements AutoCloseable {
    private static final Logger PLUGIN = Logger.getLogger("org.fairlot.yarn");

    final List<String> lines = new CopyOnWriteArrayList<>();

    PluginLog() {
        PLUGIN.addAppender(this);
    }

    @Override
    protected void append(LoggingEvent event) {
        lines.add(event.getLevel() + " " + event.getRenderedMessage());
    }

    @Override
    public boolean requiresLayout() {
        return false;
    }

    @Override
    public void close() {
        PLUGIN.removeAppender(this);
    }
}
