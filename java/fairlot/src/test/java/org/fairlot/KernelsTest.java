package org.fairlot;

import static org.fairlot.Resources.parse;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KernelsTest {
    @Test
    void sortOrdersByShareThenChargesThenIndex() {
        long[] totals = {9, 18};
        long[] held = {3, 12, 6, 2, 1, 1};
        int[] order = new int[3];
        assertArrayEquals(new int[] {2, 0, 1}, Drf.sort(totals, held));
        Drf.sort(totals, held, null, new long[] {3, 2, 1}, order);
        assertArrayEquals(new int[] {2, 1, 0}, order);
        Drf.sort(totals, held, new double[] {1, 100, 0.1}, null, order);
        assertArrayEquals(new int[] {1, 0, 2}, order);
        Drf.sort(totals, held, new double[] {100, 100, 0.1}, new long[] {2, 1, 0}, order);
        assertArrayEquals(new int[] {1, 0, 2}, order);

        assertThrows(InvalidException.class, () -> Drf.sort(totals, new long[3]));
        assertThrows(InvalidException.class, () -> Drf.sort(totals, held, new double[2], null, order));
        assertThrows(InvalidException.class,
                () -> Drf.sort(totals, held, null, new long[] {0, -1, 0}, order));
        assertArrayEquals(new int[] {1, 0, 2}, order);
    }

    @Test
    void aLargeSortAgreesWithAComparator() {
        long[] held = new Random(1).longs(2 * 5000, 0, 1000).toArray();
        Comparator<Integer> byShare =
                Comparator.comparingLong(i -> Math.max(2 * held[2 * i], held[2 * i + 1]));
        int[] expected = IntStream.range(0, 5000).boxed().sorted(byShare).mapToInt(i -> i).toArray();
        assertArrayEquals(expected, Drf.sort(new long[] {1000, 2000}, held));
    }

    @Test
    void theSorterFollowsEachChange() {
        try (Sorter sorter = new Sorter(2)) {
            assertEquals(OptionalLong.empty(), sorter.poorest());
            sorter.setTotals(10, 100);
            long ci = sorter.add("eng/ci");
            long web = sorter.add("web");
            sorter.charge(ci, 4, 10);
            sorter.charge(web, 1, 30);
            assertArrayEquals(new long[] {web, ci}, sorter.order());
            sorter.setWeight("eng", 2);
            assertEquals(OptionalLong.of(ci), sorter.poorest());
            sorter.credit(web, 0, 20);
            assertArrayEquals(new long[] {1, 10}, sorter.held(web));
            assertEquals(0.1, sorter.share(web));
            assertThrows(InsufficientException.class, () -> sorter.credit(web, 2, 0));
            sorter.setActive(web, false);
            assertArrayEquals(new long[] {ci}, sorter.order());
            assertEquals("eng/ci", sorter.path(sorter.find("eng/ci").orElseThrow()));
            sorter.remove(ci);
            assertEquals(OptionalLong.empty(), sorter.find("eng/ci"));
            assertThrows(NotFoundException.class, () -> sorter.share(ci));
        }
    }

    @Test
    void takenPortsKeepTheirTags() {
        PortRanges ranges = new PortRanges().add(443, 443, -1).add(80, 90, 7);
        PortRanges taken = new PortRanges();
        assertTrue(Ports.check(ranges, new int[] {443}, 11));
        assertFalse(Ports.check(ranges, new int[] {443}, 12));
        Ports.take(ranges, new int[] {443, 85}, 2, taken, ranges);
        assertEquals("[80-81(7), 85-85(7), 443-443(-1)]", taken.toString());
        assertEquals("[82-84(7), 86-90(7)]", ranges.toString());

        assertThrows(InsufficientException.class, () -> Ports.take(ranges, new int[] {85}, 0, taken, ranges));
        assertThrows(InvalidException.class, () -> Ports.take(ranges, new int[] {-1}, 0, taken, ranges));
        assertThrows(InvalidException.class, () -> Ports.take(ranges, new int[0], 1, taken, taken));
        assertEquals(List.of(3, 2), List.of(taken.size(), ranges.size()));
        assertThrows(InvalidException.class, () -> ranges.add(-1, 1, 0));
        assertThrows(IndexOutOfBoundsException.class, () -> ranges.first(2));
        assertEquals(0, ranges.clear().size());
    }

    @Test
    void manyRangesArePartitioned() {
        PortRanges ranges = new PortRanges();
        IntStream.range(0, 300).forEach(i -> ranges.add(10 * i, 10 * i + 1, i));
        PortRanges taken = new PortRanges();
        PortRanges left = new PortRanges();
        Ports.take(ranges, new int[0], 201, taken, left);
        assertEquals(List.of(101, 1000, 100), List.of(taken.size(), taken.last(100), taken.tag(100)));
        assertEquals(List.of(200, 1001, 2991), List.of(left.size(), left.first(0), left.last(199)));
    }

    @Test
    void attributesMatchByTheirTypes() {
        Attributes agent = Attributes.parse("os:debian;gen:3");
        assertEquals(Attributes.of(Map.of("gen", "3", "os", "debian")), agent);
        assertEquals("debian", agent.asMap().get("os"));
        assertTrue(AttributeMatch.parse("os:rhel,debian;gen:2").matches(agent));
        assertFalse(AttributeMatch.parse("gen:4").matches(agent));
        assertEquals(AttributeMatch.parse("gen:4"), AttributeMatch.parse(" gen: 4;"));
        assertThrows(InvalidException.class, () -> Attributes.of(Map.of("os", "debian;gen:9")));
    }

    @Test
    void aConstraintAsksOnlyForTheCountsThatItNeeds() {
        Constraint constraint = Constraint.parse("and(os=debian:notin,zone,db:in,node,all/web)", "zone");
        List<String> asked = new ArrayList<>();
        assertTrue(constraint.holds(Attributes.parse("os:debian"), (scope, target) -> {
            asked.add(scope + " " + target);
            return parse("web:1").thousandths(target.replace("all/", "")); // The library can be called here.
        }));
        assertEquals(List.of("zone db", "node all/web"), asked);
        assertFalse(constraint.holds(Attributes.parse("os:debian"), (scope, target) -> 1));
        assertFalse(constraint.holds(Attributes.EMPTY, (scope, target) -> -1));
        assertEquals(constraint, Constraint.parse(constraint.toString(), "zone"));
        assertThrows(InvalidException.class, () -> Constraint.parse(constraint.toString()));
    }
}
