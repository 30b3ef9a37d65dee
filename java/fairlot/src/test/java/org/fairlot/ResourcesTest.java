package org.fairlot;

import static org.fairlot.Resources.parse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    private static final String MIXED = "cpus:4;cpus(web):0.25;devices:{sda,sdb};ports:[80-90,443-443]";

    @Test
    void textReadsBackWhateverItsOrder() {
        Resources resources = parse("ports:[443,80-90];devices:{sdb,sda};cpus(web):0.25;cpus:1;cpus:3");
        assertEquals(MIXED, resources.toString());
        assertEquals(parse(MIXED), resources);
        assertEquals(parse(MIXED).hashCode(), resources.hashCode());
        assertNotEquals(parse("cpus:4"), resources);
        assertEquals(Resources.EMPTY, parse("cpus:0"));
        assertTrue(Resources.EMPTY.isEmpty());
    }

    @Test
    void poolsShowEveryPart() {
        Resources resources = parse(MIXED);
        assertEquals(4.25, resources.amount("cpus"));
        assertEquals(0, resources.thousandths("ports"));
        assertEquals(List.of(Range.of(80, 90), Range.of(443, 443)), resources.ranges("ports"));
        Pool reserved = resources.pools().get(1);
        assertEquals(List.of("cpus", Optional.of("web"), Pool.Type.SCALAR, 250L),
                List.of(reserved.kind(), reserved.role(), reserved.type(), reserved.thousandths()));
        assertEquals(List.of("sda", "sdb"), resources.pools().get(2).items());
        assertEquals(Optional.empty(), resources.pools().get(2).role());
        assertEquals("[7-4294967295]", parse("ids:[7-4294967295]").ranges("ids").toString());
    }

    @Test
    void theBuilderAddsUpAndRoundsAsTextDoes() {
        Resources built =
                Resources.builder().scalar("cpus", 1).scalar("cpus", 0.2345).scalar("mem", "a", 1e10)
                .range("ports", 5, 6).range("ports", 7, 9).range("ports", "a", 1, 1)
                .items("gpus", List.of("x")).items("gpus", "a", List.of("y")).build();
        assertEquals("cpus:1.235;gpus:{x};gpus(a):{y};mem(a):10000000000;ports:[5-9];ports(a):[1-1]",
                built.toString());
        for (double bad : new double[] {-1, 1e-4, Double.NaN, Double.POSITIVE_INFINITY}) {
            assertThrows(InvalidException.class, Resources.builder().scalar("cpus", bad)::build, "" + bad);
        }
        assertThrows(LimitException.class, Resources.builder().scalar("cpus", 1e300)::build);
        assertThrows(InvalidException.class, Resources.builder().scalar("cpus:1;mem", 1)::build);
        assertThrows(InvalidException.class, Resources.builder().items("gpus", List.of("a,b"))::build);
        assertThrows(InvalidException.class, () -> Range.of(0, 1L << 32));
        assertThrows(InvalidException.class, () -> Range.of(2, 1));
    }

    @Test
    void arithmeticGoesPoolByPool() {
        Resources part = parse("cpus:0.5;ports:[85];devices:{sda}");
        Resources rest = parse(MIXED).minus(part);
        assertEquals("cpus:3.5;cpus(web):0.25;devices:{sdb};ports:[80-84,86-90,443-443]", rest.toString());
        assertEquals(parse(MIXED), rest.plus(part));
        assertTrue(parse(MIXED).contains(part));
        assertFalse(rest.contains(parse("cpus:3.75")));
        assertThrows(InsufficientException.class, () -> rest.minus(part));
        assertThrows(ConflictException.class, () -> rest.plus(parse("ports:2")));
    }

    @Test
    void earlierArithmeticLeavesNoKindsBehind() {
        for (int i = 0; i < 40; i++) {
            Resources one = parse("k" + i + ":1;shared:" + (i % 3 == 0 ? "1" : "[1]"));
            assertEquals(one, one.plus(parse("k" + i + ":2")).minus(parse("k" + i + ":2")));
        }
    }

    @Test
    void pickedPortsKeepTheirReservations() {
        Resources free = parse("ports:[80-90];ports(web):[443]");
        assertEquals(parse("ports:[80-81];ports(web):[443]"), free.pickPorts("ports", new int[] {443}, 2));
    }

    @Test
    void tasksFitAfterTheOverhead() {
        Resources offer = parse("cpus:4;cpus(web):2;cpus(db):9;ports:[80-90]");
        Fitting fitting = offer.fitTasks("web", parse("cpus:2"), 1, parse("cpus:1"), 100);
        assertEquals(parse("cpus(web):1"), fitting.overhead());
        assertEquals(List.of(parse("cpus:1;cpus(web):1;ports:[80]"), parse("cpus:2;ports:[81]")),
                fitting.parts());
        assertEquals(parse("cpus:1;cpus(db):9;ports:[82-90]"), fitting.left());
        assertEquals(1, offer.fitTasks("*", parse("cpus:1"), 0, Resources.EMPTY, 1).parts().size());
        assertEquals(fitting, offer.fitTasks("web", parse("cpus:2"), 1, parse("cpus:1"), 2));
    }
}
