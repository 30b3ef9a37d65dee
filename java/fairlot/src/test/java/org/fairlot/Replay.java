package org.fairlot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the commands that the conformance scripts use through the public API, and words the answers. */
final class Replay implements AutoCloseable {
    private Allocator allocator = new Allocator();
    private final Numbering offers = new Numbering();
    private final Numbering leases = new Numbering();
    private final Offers cycle = new Offers();
    private final Answers batch = new Answers();

    private List<String> words;
    private Map<String, String> options;
    private List<String> answers;

    /** A refusal answers {@code error}. */
    List<String> run(String line) {
        words = new ArrayList<>();
        options = new HashMap<>();
        answers = new ArrayList<>();
        for (String word : line.split(" +")) {
            String[] sides = word.split("=", 2);
            if (sides.length == 2) {
                options.put(sides[0], sides[1]);
            } else {
                words.add(word);
            }
        }
        try {
            execute(next());
            assertEquals(List.of(), words, "unread words");
            assertEquals(Map.of(), options, "unread options");
        } catch (FairlotException refusal) {
            answers.add("error");
        }
        allocator.audit();
        return answers;
    }

    @Override
    public void close() {
        allocator.close();
    }

    private void execute(String command) {
        switch (command) {
            case "config": configure(); break;
            case "offer": offer(); break;
            case "accept": case "decline": answer(command.equals("accept")); break;
            case "release": release(); break;
            case "tick": report(allocator.setTime(allocator.time().plus(seconds(next())))); break;
            default:
                Effect effect = allocator.apply(change(command));
                report(effect.events());
                if (command.equals("adopt")) {
                    answers.add("lease " + leases.begin(effect.id()));
                }
        }
    }

    private void configure() {
        Config.Builder config = Config.builder();
        option("fairness").map(name -> name.toUpperCase(Locale.ROOT)).map(Config.Fairness::valueOf)
                .ifPresent(config::fairness);
        option("exclude").map(kinds -> kinds.split(",")).ifPresent(config::exclude);
        option("min-offer").ifPresent(config::minOffer);
        option("offer-timeout").map(Replay::seconds).ifPresent(config::offerTimeout);
        allocator.close();
        allocator = new Allocator(config.build());
    }

    private Change change(String command) {
        switch (command.equals("agent") || command.equals("framework") ? command + " " + next() : command) {
            case "agent add": return Change.addAgent(next(), resources(), Attributes.EMPTY);
            case "agent update": return Change.updateAgent(agent(), resources());
            case "agent remove": return Change.removeAgent(agent());
            case "agent activate": return Change.setAgentActive(agent(), true);
            case "agent deactivate": return Change.setAgentActive(agent(), false);
            case "framework add": return Change.addFramework(next(), List.of(next().split(",")), true);
            case "framework remove": return Change.removeFramework(framework());
            case "framework activate": return Change.setFrameworkActive(framework(), true);
            case "framework deactivate": return Change.setFrameworkActive(framework(), false);
            case "suppress":
                return isLast() ? Change.suppress(framework()) : Change.suppress(framework(), next());
            case "revive":
                return isLast() ? Change.revive(framework()) : Change.revive(framework(), next());
            case "weight": return Change.setWeight(next(), Double.parseDouble(next()));
            case "quota": return Change.setQuota(next(), quota());
            case "reserve": return Change.reserve(agent(), resources());
            case "unreserve": return Change.unreserve(agent(), resources());
            case "adopt": return Change.adopt(framework(), next(), agent(), resources(), Terms.DEFAULT);
            default: throw new AssertionError("unknown command " + command);
        }
    }

    private Quota quota() {
        Quota.Builder quota = Quota.builder();
        bounds("guarantee").forEach(quota::guarantee);
        bounds("limit").forEach(quota::limit);
        return quota.build();
    }

    private Map<String, Double> bounds(String key) {
        Stream<String> parts = option(key).stream().flatMap(text -> Stream.of(text.split(";")));
        return parts.map(part -> part.split(":"))
                .collect(Collectors.toMap(p -> p[0], p -> Double.valueOf(p[1])));
    }

    private void offer() {
        allocator.makeOffers(cycle);
        for (int i = 0; i < cycle.size(); i++) {
            answers.add(String.join(" ", "offer " + offers.begin(cycle.offer(i)),
                    allocator.frameworkName(cycle.framework(i)), cycle.role(i),
                    allocator.agentName(cycle.agent(i)), cycle.resources(i).toString()));
        }
    }

    private void answer(boolean accept) {
        String which = next();
        List<Resources> parts = new ArrayList<>();
        while (!words.isEmpty()) {
            parts.add(resources());
        }
        Duration refuse = option("refuse").map(Replay::seconds).orElse(Duration.ZERO);
        List<Long> ids = offers.select(which);
        for (long offer : ids) {
            if (!accept) {
                batch.decline(offer, refuse);
            } else if (which.equals("all")) {
                batch.acceptFitting(offer, parts, refuse);
            } else {
                batch.accept(offer, parts, refuse);
            }
        }
        enter(ids, offers);
    }

    private void release() {
        List<Long> ids = leases.select(next());
        ids.forEach(batch::release);
        enter(ids, leases);
    }

    private void enter(List<Long> ids, Numbering numbering) {
        allocator.answer(batch);
        for (int item = 0; item < batch.size(); item++) {
            if (batch.failure(item).isPresent()) {
                answers.add("error");
                continue;
            }
            numbering.end(ids.get(item));
            for (int part = 0; part < batch.leaseCount(item); part++) {
                answers.add("lease " + leases.begin(batch.lease(item, part)));
            }
        }
        batch.clear();
    }

    private void report(List<Event> events) {
        for (Event event : events) {
            boolean lost = event.type() == Event.Type.LOST;
            answers.add(lost ? "lost " + leases.end(event.id()) : "rescind " + offers.end(event.id()));
        }
    }

    private boolean isLast() {
        return words.size() == 1;
    }

    private String next() {
        return words.remove(0);
    }

    private Optional<String> option(String key) {
        return Optional.ofNullable(options.remove(key));
    }

    private long agent() {
        return allocator.agentNamed(next());
    }

    private long framework() {
        return allocator.frameworkNamed(next());
    }

    private Resources resources() {
        return Resources.parse(next());
    }

    private static Duration seconds(String text) {
        return Duration.ofNanos(new BigDecimal(text).movePointRight(9).longValueExact());
    }

    /** Numbers ids from 1, as scripts do. */
    private static final class Numbering {
        private final List<Long> all = new ArrayList<>();
        private final Set<Integer> open = new TreeSet<>();

        int begin(long id) {
            all.add(id);
            open.add(all.size());
            return all.size();
        }

        int end(long id) {
            int number = all.lastIndexOf(id) + 1;
            open.remove(number);
            return number;
        }

        /** A number that was never given becomes the id 0, for the library to refuse. */
        List<Long> select(String which) {
            Stream<Integer> numbers = which.equals("all") ? open.stream() : Stream.of(Integer.valueOf(which));
            return numbers.map(n -> n <= all.size() ? all.get(n - 1) : 0L).collect(Collectors.toList());
        }
    }
}
