//! The DRF order of a flat list of clients, in one call.
//!
//! Floating-point estimates of the shares are sorted as integers. Only neighbours whose estimates are too
//! close to trust are then compared as exact fractions.

use std::ops::Range;

use smallvec::SmallVec;

use super::share::{Share, Weight, estimate_dominant, inverse};
use crate::error::{ensure, error};
use crate::store::ones;
use crate::{Error, Result, limits};

/// Clients in one call of [`sort`].
pub const SORT_CLIENTS: usize = 1 << INDEX_BITS;

/// A key holds what its client is being sorted by, above a label: the client's index, and its dominant kind.
const INDEX_BITS: u32 = 20;
const KIND_BITS: u32 = limits::KINDS.ilog2();
const LABEL_BITS: u32 = INDEX_BITS + KIND_BITS;
const LABEL_MASK: u64 = (1 << LABEL_BITS) - 1;

/// Stands for a share of zero. It is below the least other share, 2^-63 / 10^6, yet near enough not to
/// stretch the span that the radix sort has to cover.
const NOTHING: u64 = 1e-26_f64.to_bits();

/// Up to this many keys stay on the stack, and are sorted by comparing every pair.
const FEW: usize = 24;
/// From this many keys, a radix sort repays setting up its tables.
const MANY: usize = 128;

/// Fills `order` with the indices of `order.len()` clients, poorest first.
///
/// `totals` has one amount for each of up to 16 kinds, and `held` one such row for each client. A client's
/// share is its largest `held / total` over the kinds whose total is not zero, divided by its weight as
/// [`Weight::new`] rounds it. Shares are compared exactly. Ties go to fewer charges, and then to the lower
/// index. Weights default to 1 and charges to 0. The time is at worst proportional to n log n.
///
/// Refuses a negative amount, a bad weight, lengths that disagree, and more than [`SORT_CLIENTS`] clients.
/// A refused call writes nothing.
///
/// ```
/// let (totals, held) = ([9, 18], [[3, 12], [6, 2], [1, 1]]);
/// let mut order = [0; 3];
/// fairlot::drf::sort(&totals, held.as_flattened(), None, Some(&[3, 2, 1]), &mut order)?;
/// assert_eq!(order, [2, 1, 0]); // A ninth; then two thirds twice, with fewer charges first.
/// # Ok::<(), fairlot::Error>(())
/// ```
pub fn sort(
    totals: &[i64],
    held: &[i64],
    weights: Option<&[f64]>,
    charges: Option<&[u64]>,
    order: &mut [u32],
) -> Result<()> {
    let (clients, count) = (Clients { totals, held, weights, charges }, order.len());
    clients.check_shape(count)?;
    let (mut stack, mut heap) = ([0; 2 * FEW], Vec::new());
    let memory = stack.get_mut(..2 * count).unwrap_or_else(|| {
        heap = vec![0; 2 * count];
        &mut heap
    });
    let (keys, spare) = memory.split_at_mut(count);
    with_width(
        totals.len(),
        #[inline(always)]
        |kinds| clients.estimate(kinds, keys),
    )?;
    sort_keys(keys, spare);
    clients.correct(keys, spare);
    order.iter_mut().zip(keys).for_each(|(place, key)| *place = client(*key) as u32);
    Ok(())
}

fn client(key: u64) -> usize {
    ((key & LABEL_MASK) >> KIND_BITS) as usize
}

/// Makes the usual numbers of kinds constants, so that loops over the kinds unroll.
#[inline(always)]
fn with_width<T>(kinds: usize, work: impl FnOnce(usize) -> T) -> T {
    match kinds {
        1 => work(1),
        2 => work(2),
        3 => work(3),
        4 => work(4),
        _ => work(kinds),
    }
}

struct Clients<'a> {
    totals: &'a [i64],
    held: &'a [i64],
    weights: Option<&'a [f64]>,
    charges: Option<&'a [u64]>,
}

impl Clients<'_> {
    fn check_shape(&self, count: usize) -> Result<()> {
        let (kinds, amounts) = (self.totals.len(), self.held.len());
        limits::check(kinds, limits::KINDS, "kinds")?;
        limits::check(count, SORT_CLIENTS, "clients in one sort")?;
        ensure!(
            amounts == count * kinds,
            Invalid,
            "{amounts} amounts do not make {count} clients of {kinds} kinds"
        );
        for (name, len) in
            [("weights", self.weights.map(<[_]>::len)), ("charges", self.charges.map(<[_]>::len))]
        {
            let len = len.unwrap_or(count);
            ensure!(len == count, Invalid, "there are {len} {name} for {count} clients");
        }
        Ok(())
    }

    /// Checks every amount and weight, and fills `keys` with the top bits of the estimated shares.
    #[inline(always)]
    fn estimate(&self, kinds: usize, keys: &mut [u64]) -> Result<()> {
        let (totals, mut inverses) = (&self.totals[..kinds], [0.0; limits::KINDS]);
        for (kind, &total) in totals.iter().enumerate() {
            ensure!(total >= 0, Invalid, "the total of kind {kind} is negative: {total}");
            inverses[kind] = inverse(total);
        }
        let mut signs = 0;
        for (client, key) in keys.iter_mut().enumerate() {
            let row = &self.held[client * kinds..][..kinds];
            signs = row.iter().fold(signs, |signs, amount| signs | amount);
            let (kind, mut share) = estimate_dominant(row, totals, &inverses);
            if let Some(weights) = self.weights {
                let within = move |cause: Error| cause.within(format_args!("client {client}"));
                share /= Weight::new(weights[client]).map_err(within)?.get();
            }
            *key = share.to_bits().max(NOTHING) & !LABEL_MASK | (client << KIND_BITS | kind) as u64;
        }
        if signs < 0
            && let Some(at) = self.held.iter().position(|&amount| amount < 0)
        {
            let (client, kind, amount) = (at / kinds, at % kinds, self.held[at]);
            return Err(error!(Invalid, "client {client}: the amount of kind {kind} is negative: {amount}"));
        }
        Ok(())
    }

    /// Turns the order of the estimates into the exact one, leaving only the indices of the keys meaningful.
    fn correct(&self, mut keys: &mut [u64], spare: &mut [u64]) {
        // An estimate is off by far less than one step of its key, so keys two steps apart are in true order.
        let close = |a: u64, b: u64| (b >> LABEL_BITS) - (a >> LABEL_BITS) < 2;
        let mut start = 0;
        'blocks: while start + 1 < keys.len() {
            // Which neighbours are close cannot be predicted, so a block of them is marked without a branch.
            let block = &keys[start..keys.len().min(start + 65)];
            let doubts =
                block.windows(2).rfold(0, |doubts, pair| 2 * doubts + u64::from(close(pair[0], pair[1])));
            for at in ones(doubts).map(|offset| start + offset) {
                if self.is_misplaced(keys[at], keys[at + 1]) {
                    let run = run_around(keys, at, close);
                    self.settle(&mut keys[run.clone()], spare);
                    (keys, start) = (&mut keys[run.end..], 0);
                    continue 'blocks;
                }
            }
            start += 64;
        }
    }

    #[inline(always)]
    fn is_misplaced(&self, a: u64, b: u64) -> bool {
        let order = self.share(a).compare(self.share(b));
        order.is_gt() | order.is_eq() & (self.tie_break(a) > self.tie_break(b))
    }

    /// Puts a run of close estimates in exact order.
    #[inline(never)]
    fn settle(&self, run: &mut [u64], spare: &mut [u64]) {
        let mut exact: SmallVec<[_; 8]> =
            run.iter().map(|&key| (self.share(key), self.tie_break(key))).collect();
        // A run is nearly always one tie, which charges and indices settle as plain integers.
        let is_plain = |&(share, (charges, _)): &(Share, (u64, u64))| {
            charges.leading_zeros() >= LABEL_BITS && share.compare(exact[0].0).is_eq()
        };
        if exact.iter().all(is_plain) {
            run.iter_mut()
                .zip(&exact)
                .for_each(|(key, &(_, (charges, label)))| *key = charges << LABEL_BITS | label);
            return sort_keys(run, spare);
        }
        exact.sort_unstable_by(|a, b| a.0.compare(b.0).then(a.1.cmp(&b.1)));
        run.iter_mut().zip(&exact).for_each(|(key, &(_, (_, label)))| *key = label);
    }

    #[inline(always)]
    fn tie_break(&self, key: u64) -> (u64, u64) {
        (self.charges.map_or(0, |charges| charges[client(key)]), key & LABEL_MASK)
    }

    #[inline(always)]
    fn share(&self, key: u64) -> Share {
        // Every weight has passed `estimate`, so the default stands only for an absent one.
        let weight = self.weights.and_then(|weights| Weight::new(weights[client(key)]).ok());
        let (kind, row) = (key as usize % limits::KINDS, &self.held[client(key) * self.totals.len()..]);
        Share::of_kind(kind, row, self.totals, weight.unwrap_or_default())
    }
}

/// The longest run of `close` keys around the pair that begins `at`.
#[inline]
fn run_around(keys: &[u64], at: usize, close: impl Fn(u64, u64) -> bool) -> Range<usize> {
    let is_close = |pair: &&[u64]| close(pair[0], pair[1]);
    let start = at - keys[..=at].windows(2).rev().take_while(is_close).count();
    start..at + 2 + keys[at + 1..].windows(2).take_while(is_close).count()
}

/// Sorts distinct keys, using `spare`, which is at least as long.
fn sort_keys(keys: &mut [u64], spare: &mut [u64]) {
    let spare = &mut spare[..keys.len()];
    match keys.len() {
        len if len <= FEW => rank_sort(keys, spare),
        len if len < MANY => keys.sort_unstable(),
        _ if keys.is_sorted() => {}
        len if len < 4096 => radix_sort::<512>(keys, spare),
        _ => radix_sort::<4096>(keys, spare),
    }
}

/// A key's place is the number of keys below it. No branch depends on the keys, so none is mispredicted.
fn rank_sort(keys: &mut [u64], spare: &mut [u64]) {
    spare.copy_from_slice(keys);
    for &key in &*spare {
        keys[spare.iter().filter(|&&other| other < key).count()] = key;
    }
}

/// Sorts by the top two digits of each key's distance from the least, then sorts each run that agrees in
/// those. A run spans two digits fewer, so the recursion is shallow.
#[inline(never)] // A short sort should not pay for probing the stack under these tables.
fn radix_sort<const RADIX: usize>(mut keys: &mut [u64], spare: &mut [u64]) {
    let (least, most) =
        keys.iter().fold((u64::MAX, 0), |(least, most), &key| (key.min(least), key.max(most)));
    let shift = ((most - least).ilog2() + 1).saturating_sub(2 * RADIX.ilog2());
    let prefix = |key: u64| ((key - least) >> shift) as usize;
    let digit = |key: u64, pass: usize| prefix(key) / RADIX.pow(pass as u32) % RADIX;

    let mut places = [[0_u32; RADIX]; 2];
    keys.iter().for_each(|&key| (0..2).for_each(|pass| places[pass][digit(key, pass)] += 1));
    let mut sums = [0; 2];
    for digit in 0..RADIX {
        for (places, sum) in places.iter_mut().zip(&mut sums) {
            (places[digit], *sum) = (*sum, *sum + places[digit]);
        }
    }
    scatter(keys, spare, &mut places[0], |key| digit(key, 0));
    scatter(spare, keys, &mut places[1], |key| digit(key, 1));
    while let Some(at) = keys.windows(2).position(|pair| pair[0] > pair[1]) {
        let run = run_around(keys, at, |a, b| prefix(a) == prefix(b));
        sort_keys(&mut keys[run.clone()], spare);
        keys = &mut keys[run.end..];
    }
}

/// Moves each key to the next place for its digit.
#[inline(always)]
fn scatter(from: &[u64], to: &mut [u64], places: &mut [u32], digit: impl Fn(u64) -> usize) {
    let mut place = |key: u64| {
        let place = &mut places[digit(key)];
        std::mem::replace(place, *place + 1) as usize
    };
    let (groups, rest) = from.as_chunks::<4>();
    for &[a, b, c, d] in groups {
        let [p, q, r, s] = [place(a), place(b), place(c), place(d)];
        (to[p], to[q], to[r], to[s]) = (a, b, c, d);
    }
    rest.iter().for_each(|&key| to[place(key)] = key);
}
