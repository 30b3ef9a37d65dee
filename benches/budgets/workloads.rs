//! The benchmark scripts. Another seed gives the same shapes with other machines, weights and ports.

use fastrand::Rng;

type Shape = fn(&mut Script);

/// Every workload, by name. `docs/performance.md` describes them.
pub const ALL: &[(&str, Shape)] = &[
    ("tiny", |script| {
        script.tenants(3, |_| "*".into()).machines(10, "").repeat(500, |script| script.busy(4))
    }),
    ("alibaba", |script| {
        script.tenants(150, |i| format!("org{}/team{}", i % 5, i % 30)).machines(1_523, ";gpus:8").busy(10)
    }),
    ("flat", |script| script.tenants(1_000, |_| "*".into()).machines(10_000, "").busy(5)),
    ("roles", |script| script.weighted(200, |i| format!("r{i}")).machines(10_000, "").busy(5)),
    ("tree", |script| script.weighted(1_000, three_deep).machines(2_000, "").busy(5)),
    ("declines", |script| script.tenants(1_000, |_| "*".into()).declines(10_000, 5)),
    ("picky", |script| script.tenants(200, |_| "*".into()).declines(1_000, 200)),
    ("quotas", quotas),
    ("trickle", |script| {
        script.tenants(200, |i| format!("r{}", i % 20)).full(10_000, "").trickle(10_000, 50)
    }),
    ("large", |script| script.tenants(6_000, |_| "*".into()).machines(50_000, "").busy(2)),
    ("heartbeats", heartbeats),
    ("requests", requests),
    ("constrained", constrained),
    ("backlog", backlog),
    ("packing", |script| packing(script, false)),
    ("packing-models", |script| packing(script, true)),
    ("wide", wide),
    ("reserved", reserved),
    ("picky-roles", |script| script.tenants(200, |i| format!("r{i}")).declines(1_000, 200)),
    ("capped", capped),
    ("churn", churn),
    ("narrow", narrow),
];

pub fn generate(shape: Shape, seed: u64) -> String {
    let mut script = Script { text: String::new(), random: Rng::with_seed(seed), roles: Vec::new() };
    script.say("config min-offer=cpus:0.01|mem:32".into());
    shape(&mut script);
    script.text
}

pub struct Script {
    text: String,
    random: Rng,
    /// The role of each framework.
    roles: Vec<String>,
}

impl Script {
    fn say(&mut self, line: String) {
        self.text.extend([&line, "\n"]);
    }

    fn repeat(&mut self, times: usize, lines: impl Fn(&mut Self)) {
        (0..times).for_each(|_| lines(self));
    }

    fn pick(&mut self, choices: &[u32]) -> u32 {
        choices[self.random.usize(..choices.len())]
    }

    /// The numbers from 1 to `count`, shuffled.
    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut numbers = Vec::from_iter(1..=count);
        self.random.shuffle(&mut numbers);
        numbers
    }

    fn tenants(&mut self, count: usize, role: impl Fn(usize) -> String) -> &mut Self {
        self.roles = (0..count).map(&role).collect();
        (0..count).for_each(|i| self.say(format!("framework add f{i} {}", role(i))));
        self
    }

    fn weighted(&mut self, count: usize, role: impl Fn(usize) -> String) -> &mut Self {
        for i in 0..count {
            let weight = self.pick(&[1, 1, 2, 4]);
            self.say(format!("weight {} {weight}", role(i)));
        }
        self.tenants(count, role)
    }

    fn machine(&mut self, index: usize, extra: &str) {
        let cpus = self.pick(&[16, 32, 64, 96]);
        let mem = cpus * self.pick(&[2048, 4096, 8192]);
        self.say(format!("agent add a{index} cpus:{cpus};mem:{mem};disk:500000;ports:[31000-32000]{extra}"));
    }

    fn machines(&mut self, count: usize, extra: &str) -> &mut Self {
        (0..count).for_each(|index| self.machine(index, extra));
        self
    }

    /// Agents of one size, each with one lease that the frameworks hold in turn.
    fn occupied(&mut self, count: usize, total: &str, lease: &str) -> &mut Self {
        for agent in 0..count {
            let holder = agent % self.roles.len();
            self.say(format!("agent add a{agent} {total}"));
            self.say(format!("adopt f{holder} {} a{agent} {lease}", self.roles[holder]));
        }
        self
    }

    fn full(&mut self, count: usize, spare: &str) -> &mut Self {
        self.occupied(count, &format!("cpus:16;mem:65536{spare}"), "cpus:16;mem:65536")
    }

    /// Every offer starts one task with one port.
    fn round(&mut self) {
        let port = self.random.u32(31_000..=32_000);
        self.say(format!("offer\naccept all cpus:2;mem:1024;disk:512;ports:[{port}]"));
    }

    fn busy(&mut self, rounds: usize) {
        self.repeat(rounds, Self::round);
        self.say("release all".into());
    }

    fn declines(&mut self, agents: usize, rounds: usize) {
        let ports = Vec::from_iter((0..16).map(|i| (31_000 + 2 * i).to_string())).join(",");
        let lease = format!("cpus:16;mem:2014;disk:1024;ports:[{ports}]");
        self.occupied(agents, "cpus:24;mem:4096;disk:4096;ports:[31000-32000]", &lease);
        self.repeat(rounds, |script| script.say("offer\ndecline all refuse=31536000".into()));
    }

    /// A request for tasks of a random size.
    fn request(&mut self, framework: usize, keys: &str) {
        let (cpus, mem) = (f64::from(self.pick(&[1, 2, 4, 8, 16])) / 4.0, self.random.u32(1..=32) * 256);
        self.say(format!("request f{framework} {} cpus:{cpus};mem:{mem} {keys}", self.roles[framework]));
    }

    fn trickle(&mut self, leases: usize, rounds: usize) {
        for lease in &self.shuffled(leases)[..rounds] {
            self.say(format!("release {lease}\noffer\naccept all"));
        }
    }
}

fn three_deep(i: usize) -> String {
    format!("org{}/team{}/job{}", i / 100, i / 10 % 10, i % 10)
}

fn quotas(script: &mut Script) {
    script.tenants(3_000, |i| format!("r{i}"));
    for role in 0..3_000 {
        let cpus = if role < 2_500 { 1 } else { 4 };
        let amount = format!("cpus:{cpus};mem:{0};disk:{0}", cpus * 1024);
        script.say(format!("quota r{role} guarantee={amount} limit={amount}"));
    }
    (0..3_000).for_each(|agent| script.say(format!("agent add a{agent} cpus:2;mem:2048;disk:2048")));
    script.say("offer".into());
}

fn heartbeats(script: &mut Script) {
    script.tenants(1_000, |i| format!("r{}", i % 50)).full(20_000, ";disk:500000");
    for ending in script.shuffled(20_000).chunks(500).take(20) {
        for agent in &script.shuffled(20_000)[..1_000] {
            let disk = script.random.u32(400_000..500_000);
            script.say(format!("agent update a{} cpus:16;mem:65536;disk:{disk}", agent - 1));
        }
        ending.iter().for_each(|lease| script.say(format!("release {lease}")));
        script.say("offer\naccept all cpus:16;mem:65536\ntick 1".into());
    }
}

fn team(i: usize) -> String {
    format!("org{}/team{i}", i % 10)
}

fn requests(script: &mut Script) {
    script.tenants(200, team).machines(10_000, "");
    for i in 0..40_000 {
        let (count, priority, ports) =
            (script.random.u8(1..=9), script.random.u8(..3), script.random.u8(..3));
        let fit = ["pack", "spread"][script.random.usize(..2)];
        script.request(i % 200, &format!("count={count} priority={priority} ports={ports} fit={fit}"));
    }
    script.say("place\nrelease all".into());
}

fn constrained(script: &mut Script) {
    script.tenants(100, team);
    for agent in 0..10_000 {
        let os = ["debian", "rhel"][script.random.usize(..2)];
        script.machine(agent, &format!(" attrs=rack:r{};os:{os}", agent / 40));
    }
    for i in 0..100 {
        script.request(i, "count=500 tags=db priority=1 where=and(notin,node,db:cardinality,rack,db,0,3)");
        script.request(i, "count=500 tags=cache where=and(in,node,db:notin,node,cache)");
        script.request(i, "count=500 tags=web match=os:debian where=notin,node,web");
    }
    script.say("place".into());
}

/// Each request needs an attribute value that one agent in fifty has.
fn narrow(script: &mut Script) {
    script.tenants(100, team);
    (0..10_000).for_each(|agent| script.machine(agent, &format!(" attrs=pool:p{}", agent % 50)));
    (0..5_000).for_each(|i| script.request(i % 100, &format!("count=10 match=pool:p{}", i % 50)));
    script.say("place".into());
}

fn backlog(script: &mut Script) {
    script.tenants(200, team).occupied(10_000, "cpus:4;mem:8192", "cpus:4;mem:8192");
    (0..100_000).for_each(|i| script.request(i % 200, ""));
    for lease in &script.shuffled(10_000)[..5_000] {
        script.say(format!("release {lease}\nplace\ntick 0.1"));
    }
}

/// Pods that ask for about 130% of the GPUs, one pass each. With `models`, a third name a model.
fn packing(script: &mut Script, models: bool) {
    const MACHINES: [&str; 3] =
        ["cpus:96;mem:393216;gpus:8", "cpus:104;mem:524288;gpus:2", "cpus:64;mem:262144;gpus:4"];
    script.tenants(1, |_| "*".into());
    (0..1_200).for_each(|agent| {
        script.say(format!("agent add a{agent} {} attrs=model:m{}", MACHINES[agent % 3], agent % 3))
    });
    for _ in 0..11_000 {
        let (cpus, gpus) =
            (script.pick(&[3, 8, 12, 16]), f64::from(script.pick(&[0, 32, 47, 81, 100, 100, 100])) / 100.0);
        let model = script.random.u8(..9);
        let model = if models && model < 3 { format!(" match=model:m{model}") } else { String::new() };
        script.say(format!(
            "request f0 * cpus:{cpus};mem:{};gpus:{gpus} fit=pack unplaced=reject{model}\nplace",
            cpus * 4096
        ));
    }
}

fn wide(script: &mut Script) {
    let extra: String = (0..13).map(|kind| format!(";k{kind}:{}", 10 + kind)).collect();
    script.tenants(1_000, |_| "*".into()).machines(10_000, &extra).busy(5);
}

fn reserved(script: &mut Script) {
    script.tenants(1_000, |i| format!("r{}", i % 200));
    (0..10_000)
        .for_each(|agent| script.machine(agent, &format!(";cpus(r{0}):4;mem(r{0}):4096", agent % 200)));
    script.busy(5);
}

fn capped(script: &mut Script) {
    script.tenants(3_000, |i| format!("r{i}"));
    (0..3_000).for_each(|role| script.say(format!("quota r{role} limit=cpus:16;mem:65536")));
    script.full(3_000, "");
    (3_000..13_000).for_each(|agent| script.machine(agent, ""));
    script.trickle(3_000, 2_000);
}

fn churn(script: &mut Script) {
    script.tenants(1_000, |i| format!("r{}", i % 50)).machines(10_000, "");
    for round in 0..10 {
        script.round();
        for i in round * 100..(round + 1) * 100 {
            script.say(format!("agent remove a{i}\nframework remove f{i}\nframework add g{i} r{}", i % 70));
            script.machine(10_000 + i, "");
        }
    }
}
