import org.fairlot.*;

/** A database asks for a replica on each machine, and two frameworks share the rest through offers. */
public class Scheduler {
    public static void main(String[] arguments) {
        try (Allocator allocator = new Allocator()) {
            Resources task = Resources.parse("cpus:2;mem:4096");
            allocator.addAgent("n1", Resources.parse("cpus:6;mem:12288"));
            allocator.addAgent("n2", Resources.parse("cpus:6;mem:12288"));

            long hbase = allocator.addFramework("hbase", "storage");
            allocator.apply(Change.setTakesOffers(hbase, false));
            Terms apart = Terms.builder().tags("db").constraint(Constraint.parse("notin,node,db")).build();
            allocator.request(hbase, "storage", Request.builder(task).count(2).terms(apart).build());
            Placement grants = new Placement();
            allocator.place(grants);
            for (int i = 0; i < grants.size(); i++) {
                System.out.println("hbase starts a replica on " + allocator.agentName(grants.agent(i)));
            }

            allocator.addFramework("spark", "analytics");
            allocator.addFramework("nginx", "web");
            Offers offers = new Offers();
            while (allocator.makeOffers(offers) > 0) {
                for (int i = 0; i < offers.size(); i++) {
                    allocator.accept(offers.offer(i), task);
                    String agent = allocator.agentName(offers.agent(i));
                    String framework = allocator.frameworkName(offers.framework(i));
                    System.out.println(framework + " starts a task on " + agent);
                }
            }
        }
    }
}
