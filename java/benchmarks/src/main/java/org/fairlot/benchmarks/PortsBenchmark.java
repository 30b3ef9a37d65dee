package org.fairlot.benchmarks;

import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.apache.mesos.Protos.Resource;
import org.apache.mesos.Protos.Value;
import org.apache.spark.scheduler.cluster.mesos.MesosSchedulerUtils;
import org.fairlot.PortRanges;
import org.fairlot.Ports;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Takes two exact ports out of an offer's ranges. Fairlot also lists the ranges that are left. */
@State(Scope.Thread)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class PortsBenchmark {
    @Param({"1", "16", "256"})
    public int ranges;

    private final PortRanges offered = new PortRanges();
    private final PortRanges taken = new PortRanges();
    private final PortRanges left = new PortRanges();
    private int[] wanted;

    private MesosSchedulerUtils spark;
    private scala.collection.immutable.List<Resource> sparkOffered;
    private scala.collection.immutable.List<Object> sparkWanted;

    @Setup
    public void prepare() throws Throwable {
        Value.Ranges.Builder ports = Value.Ranges.newBuilder();
        for (int range = 0; range < ranges; range++) {
            offered.add(first(range), first(range) + 9, 0);
            ports.addRangeBuilder().setBegin(first(range)).setEnd(first(range) + 9);
        }
        wanted = new int[] {first(ranges / 4) + 2, first(ranges / 2) + 5};
        sparkWanted = scalaList(List.of((long) wanted[0], (long) wanted[1]));
        sparkOffered = scalaList(List.of(
                Resource.newBuilder().setName("ports").setType(Value.Type.RANGES).setRanges(ports).build()));
        spark = instanceOfTrait();
        checkAgreement();
    }

    @Benchmark
    public int fairlot() {
        Ports.take(offered, wanted, 0, taken, left);
        return taken.first(0) + taken.first(1) + left.size();
    }

    @Benchmark
    public Tuple2<?, scala.collection.immutable.List<Resource>> spark() {
        return spark.partitionPortResources(sparkWanted, sparkOffered);
    }

    private void checkAgreement() {
        fairlot();
        List<Integer> used = new ArrayList<>();
        for (Resource port : JavaConverters.seqAsJavaList(spark()._2())) {
            used.add((int) port.getRanges().getRange(0).getBegin());
        }
        if (!used.equals(List.of(taken.first(0), taken.first(1)))) {
            throw new AssertionError("Spark took " + used + " and Fairlot " + taken);
        }
    }

    /**
     * Java source cannot implement Spark's trait, since an accessor returns a private class. Partitioning
     * calls no accessor, so a lambda that implements just one of them will do.
     */
    private static MesosSchedulerUtils instanceOfTrait() throws Throwable {
        MethodHandles.Lookup here = MethodHandles.lookup();
        MethodType accessor = MethodType.methodType(scala.collection.immutable.List.class);
        MethodHandle empty = here.findStatic(scala.collection.immutable.List.class, "empty", accessor);
        MethodType factory = MethodType.methodType(MesosSchedulerUtils.class);
        CallSite site =
                LambdaMetafactory.metafactory(here, "managedPortNames", factory, accessor, empty, accessor);
        return (MesosSchedulerUtils) site.getTarget().invokeExact();
    }

    private static int first(int range) {
        return 31000 + 20 * range;
    }

    private static <T> scala.collection.immutable.List<T> scalaList(List<T> items) {
        return JavaConverters.asScalaBuffer(items).toList();
    }
}
