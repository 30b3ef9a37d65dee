//! The least that an offer of `flat` needs: find the poorest of 1,000 clients, charge it and copy an
//! agent's resources. It has no checks, roles, filters, quota or ledger, and its shares are rounded.

use std::hint::black_box;
use std::time::Instant;

const AGENTS: usize = 10_000;
const CLIENTS: usize = 1_000;

/// Four scalar kinds, and room for as many port ranges.
type Amounts = [u64; 8];

pub fn nanoseconds_per_offer() -> f64 {
    let mut random = fastrand::Rng::with_seed(0);
    let agents: Vec<Amounts> = (0..AGENTS).map(|_| [(); 8].map(|()| random.u64(16..96))).collect();
    let mut offers = vec![(Amounts::default(), 0); AGENTS];
    let mut held = vec![[0; 4]; CLIENTS];
    // A tournament of shares, each with its client in the low half.
    let mut tree = Vec::from_iter((0..2 * CLIENTS).map(|at| (at % CLIENTS) as u64));
    (1..CLIENTS).rev().for_each(|at| tree[at] = tree[2 * at].min(tree[2 * at + 1]));

    let cycle = |_| {
        let start = Instant::now();
        for (agent, offer) in agents.iter().zip(&mut offers) {
            let client = tree[1] as u32 as usize;
            held[client].iter_mut().zip(agent).for_each(|(held, amount)| *held += amount);
            let share =
                held[client].iter().fold(0.0_f32, |share, &held| share.max(held as u32 as f32 * 1e-6));
            let (mut at, mut entry) = (CLIENTS + client, u64::from(share.to_bits()) << 32 | client as u64);
            while at > 0 {
                tree[at] = entry;
                (at, entry) = (at / 2, entry.min(tree[at ^ 1]));
            }
            *offer = (*agent, client);
        }
        black_box(&mut offers);
        start.elapsed().as_nanos() as f64 / AGENTS as f64
    };
    super::median((0..101).map(cycle).collect())
}
