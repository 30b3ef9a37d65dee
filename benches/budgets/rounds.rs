//! Offer rounds through Rust's public API, timed as `benches/c/rounds.h` describes for C and C++, and the
//! workloads that all three read.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use fairlot::{Allocator, Config, LeaseId, OfferId};

use crate::{Result, median};

/// How many times as long as in Rust a round may take in C++.
const TARGET: f64 = 1.2;
const OPERATIONS: [&str; 3] = ["offer", "accept", "release"];

// As in `benches/c/rounds.h`.
const MOST_AGENTS: usize = 10_000;
const MOST_ROUNDS: usize = 10;
const KINDS: usize = 4;

pub struct Shape {
    pub name: &'static str,
    agents: usize,
    frameworks: usize,
    rounds: usize,
    role: fn(usize) -> String,
    machine: fn(&mut Draws) -> String,
}

pub const SHAPES: [Shape; 2] = [
    Shape {
        name: "flat",
        agents: MOST_AGENTS,
        frameworks: 1_000,
        rounds: 5,
        role: |_| "*".into(),
        machine: |draws| {
            let cpus = [16, 32, 64, 96][draws.below(4)];
            format!("cpus:{cpus};mem:{}", cpus * (2048 << draws.below(3)))
        },
    },
    Shape {
        name: "alibaba",
        agents: 1_523,
        frameworks: 150,
        rounds: MOST_ROUNDS,
        role: |i| format!("org{}/team{}", i % 5, i % 30),
        // The four commonest machines of the Alibaba GPU trace, in about their proportions.
        machine: |draws| match draws.below(100) {
            0..47 => "cpus:96;mem:393216;gpus:8".into(),
            47..80 => "cpus:104;mem:524288;gpus:2".into(),
            80..91 => "cpus:32;mem:262144".into(),
            _ => "cpus:16;mem:122880;gpus:2".into(),
        },
    },
];

/// A sequence that is the same in every run, and easy to repeat in any language.
struct Draws(u64);

impl Draws {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

impl Shape {
    pub fn workload(&self) -> String {
        let (mut draws, mut text) = (Draws(0), String::new());
        text.extend((0..self.frameworks).map(|i| format!("framework f{i} {}\n", (self.role)(i))));
        for i in 0..self.agents {
            text += &format!("agent a{i} {};disk:500000;ports:[31000-32000]\n", (self.machine)(&mut draws));
        }
        for i in 0..self.rounds {
            let port = 31_000 + 100 * i + draws.below(100);
            text += &format!("round {i} cpus:2;mem:1024;disk:512;ports:[{port}]\n");
        }
        text
    }
}

pub fn print_figures(workload: &str, label: &str) -> Result<()> {
    let mut config = Config::default();
    config.min_offer = Some("cpus:0.01|mem:32".into());
    let mut allocator = Allocator::new(&config)?;
    // Filling the buffers keeps the benchmark's own page faults out of the times.
    let mut offers = black_box(vec![OfferId::from_raw(1); MOST_AGENTS]);
    let mut leases = black_box(vec![LeaseId::from_raw(1); MOST_AGENTS * MOST_ROUNDS]);
    leases.clear();

    let (mut offering, mut accepting) = (Vec::new(), Vec::new());
    for line in workload.lines() {
        match *Vec::from_iter(line.split(' ')) {
            ["framework", name, role] => _ = allocator.add_framework(name, &[role.parse()?])?,
            ["agent", name, total] => {
                let total = allocator.parse(total)?;
                allocator.add_agent(name, &total)?;
            }
            ["round", _, task] => {
                let parts = [allocator.parse(task)?];
                offers.clear();
                let start = Instant::now();
                allocator.make_offers(&mut offers);
                black_box(read(&allocator, &offers)?);
                let offered = Instant::now();
                for &offer in &offers {
                    allocator.accept_fitting(offer, &parts, Duration::ZERO, &mut leases)?;
                }
                accepting.push(each(offered.elapsed(), offers.len()));
                offering.push(each(offered - start, offers.len()));
            }
            _ => return Err(format!("cannot follow {line:?}").into()),
        }
    }
    let start = Instant::now();
    leases.iter().try_for_each(|&lease| allocator.release(lease))?;
    let releasing = each(start.elapsed(), leases.len());
    for (operation, time) in OPERATIONS.iter().zip([median(offering), median(accepting), releasing]) {
        println!("{label}/{operation}\t{time:.1}");
    }
    Ok(())
}

/// Sums what a poll gives C: the framework, role, agent and first scalars of every offer.
fn read(allocator: &Allocator, offers: &[OfferId]) -> Result<u64> {
    offers.iter().try_fold(0, |sum, &offer| {
        let offer = allocator.offer(offer)?;
        let amounts = offer.resources.unreserved().thousandths().iter().take(KINDS).sum::<i64>();
        let fields = [offer.framework.raw(), offer.role_id.raw(), offer.agent.raw(), amounts as u64];
        Ok(fields.into_iter().fold(sum, u64::wrapping_add))
    })
}

fn each(elapsed: Duration, operations: usize) -> f64 {
    elapsed.as_nanos() as f64 / operations as f64
}

/// Sets each whole round beside Rust's, and says whether C++ meets its target.
pub fn compare(medians: &BTreeMap<String, f64>) -> bool {
    println!("\n| Round | Rust, ns | C, ns | C++, ns | C++ over Rust |\n|---|--:|--:|--:|--:|");
    let mut worst = 0.0_f64;
    for Shape { name, .. } in SHAPES {
        let [rust, c, cpp] = ["rust", "c", "cpp"].map(|language| {
            OPERATIONS.iter().map(|operation| medians[&format!("{language}/{name}/{operation}")]).sum::<f64>()
        });
        println!("| {name} | {rust:.0} | {c:.0} | {cpp:.0} | {:.2} |", cpp / rust);
        worst = worst.max(cpp / rust);
    }
    let verdict = if worst > TARGET { "misses" } else { "meets" };
    println!("\nAt up to {worst:.2} times the cost in Rust, C++ {verdict} its target of {TARGET}.");
    worst <= TARGET
}
