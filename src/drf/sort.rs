//! The DRF order of a flat list of clients, in one call.
//!
//! Floating-point estimates of the shares are sorted as integers. Only neighbours whose estimates are too
//! close to trust are then compared as exact fractions.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::share::{Share, Weight};
use crate::error::{ensure, error};
use crate::{Result, limits};

/// Clients in one call of [`sort`].
pub const SORT_CLIENTS: usize = 1 << INDEX_BITS;

/// A key holds what its client is being sorted by, above this many bits of the client's index.
const INDEX_BITS: u32 = 20;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;

/// Stands for a share of zero. It is below the least other share, 2^-63 / 10^6, yet near enough not to
/// stretch the span that the radix sort has to cover.
const NOTHING: f64 = 1e-26;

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
    clients.estimate(keys)?;
    sort_keys(keys, spare);
    clients.correct(keys, spare);
    order.iter_mut().zip(keys).for_each(|(place, key)| *place = client(*key) as u32);
    Ok(())
}

fn client(key: u64) -> usize {
    (key & INDEX_MASK) as usize
}

/// Unlike `f64::max`, spends no instructions on NaN, which cannot arise here.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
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

    /// Checks every amount and weight, and fills zeroed `keys` with the top bits of the estimated shares.
    /// The bits of positive floats rise with their values.
    fn estimate(&self, keys: &mut [u64]) -> Result<()> {
        with_width(
            self.totals.len(),
            #[inline(always)]
            |kinds| self.estimate_unweighted(kinds, keys),
        )?;
        for (client, (key, &weight)) in keys.iter_mut().zip(self.weights.unwrap_or_default()).enumerate() {
            let weight =
                Weight::new(weight).map_err(move |cause| cause.within(format_args!("client {client}")))?;
            *key = (f64::from_bits(*key) / weight.get()).to_bits();
        }
        for (key, client) in keys.iter_mut().zip(0..) {
            *key = larger(f64::from_bits(*key), NOTHING).to_bits() & !INDEX_MASK | client;
        }
        Ok(())
    }

    #[inline(always)]
    fn estimate_unweighted(&self, kinds: usize, estimates: &mut [u64]) -> Result<()> {
        if kinds == 0 {
            return Ok(());
        }
        let mut scales = [0.0; limits::KINDS];
        for (kind, &total) in self.totals[..kinds].iter().enumerate() {
            ensure!(total >= 0, Invalid, "the total of kind {kind} is negative: {total}");
            scales[kind] = if total > 0 { 1.0 / total as f64 } else { 0.0 };
        }
        let mut signs = 0;
        for (estimate, row) in estimates.iter_mut().zip(self.held.chunks_exact(kinds)) {
            signs = row.iter().fold(signs, |signs, amount| signs | amount);
            let shares = row.iter().zip(&scales).map(|(&amount, scale)| amount as f64 * scale);
            *estimate = shares.reduce(larger).unwrap_or(0.0).to_bits();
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
    fn correct(&self, keys: &mut [u64], spare: &mut [u64]) {
        // An estimate is off by far less than one step of its key, so keys two steps apart are in true order.
        let close = |a: u64, b: u64| (b >> INDEX_BITS) - (a >> INDEX_BITS) < 2;
        // Within a run, each key is the second of one pair and then the first of the next.
        let mut last = None;
        let misplaced = |a, b| {
            close(a, b) && {
                let first =
                    last.filter(|&(key, _)| key == a).map_or_else(|| self.share(a), |(_, share)| share);
                let second = last.insert((b, self.share(b))).1;
                let shares =
                    if first.is_identical_to(&second) { Ordering::Equal } else { first.compare(second) };
                shares.then(self.tie_break(a).cmp(&self.tie_break(b))).is_gt()
            }
        };
        mend_runs(keys, misplaced, close, |run| self.settle(run, spare));
    }

    /// Puts a run of close estimates in exact order.
    #[inline(never)]
    fn settle(&self, run: &mut [u64], spare: &mut [u64]) {
        let mut exact: SmallVec<[_; 8]> =
            run.iter().map(|&key| (self.share(key), self.tie_break(key))).collect();
        // A run is nearly always one tie, which charges and indices settle as plain integers.
        let is_plain = |&(share, (charges, _)): &(Share, (u64, u64))| {
            charges.leading_zeros() >= INDEX_BITS && share.compare(exact[0].0).is_eq()
        };
        if exact.iter().all(is_plain) {
            run.iter_mut()
                .zip(&exact)
                .for_each(|(key, &(_, (charges, client)))| *key = charges << INDEX_BITS | client);
            return sort_keys(run, spare);
        }
        exact.sort_unstable_by(|a, b| a.0.compare(b.0).then(a.1.cmp(&b.1)));
        run.iter_mut().zip(&exact).for_each(|(key, &(_, (_, client)))| *key = client);
    }

    #[inline(always)]
    fn tie_break(&self, key: u64) -> (u64, u64) {
        (self.charges.map_or(0, |charges| charges[client(key)]), key & INDEX_MASK)
    }

    #[inline(always)]
    fn share(&self, key: u64) -> Share {
        // Every weight has passed `estimate`, so the default stands only for an absent one.
        let weight = self.weight(key).and_then(|weight| Weight::new(weight).ok()).unwrap_or_default();
        let row = self.row(key);
        with_width(
            row.len(),
            #[inline(always)]
            |kinds| Share::dominant(&row[..kinds], &self.totals[..kinds], weight).0,
        )
    }

    fn row(&self, key: u64) -> &[i64] {
        &self.held[client(key) * self.totals.len()..][..self.totals.len()]
    }

    fn weight(&self, key: u64) -> Option<f64> {
        self.weights.map(|weights| weights[client(key)])
    }
}

/// Wherever two neighbours are `misplaced`, has `mend` reorder the longest run of `close` keys around them.
#[inline(always)]
fn mend_runs(
    mut keys: &mut [u64],
    mut misplaced: impl FnMut(u64, u64) -> bool,
    close: impl Fn(u64, u64) -> bool,
    mut mend: impl FnMut(&mut [u64]),
) {
    while let Some(at) = keys.windows(2).position(|pair| misplaced(pair[0], pair[1])) {
        let is_close = |pair: &&[u64]| close(pair[0], pair[1]);
        let start = at - keys[..=at].windows(2).rev().take_while(is_close).count();
        let end = at + 2 + keys[at + 1..].windows(2).take_while(is_close).count();
        let run;
        (run, keys) = keys[start..].split_at_mut(end - start);
        mend(run);
    }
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
fn radix_sort<const RADIX: usize>(keys: &mut [u64], spare: &mut [u64]) {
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
    let mut scatter = |pass: usize, from: &[u64], to: &mut [u64]| {
        for &key in from {
            let place = &mut places[pass][digit(key, pass)];
            to[*place as usize] = key;
            *place += 1;
        }
    };
    scatter(0, keys, spare);
    scatter(1, spare, keys);
    mend_runs(keys, |a, b| a > b, |a, b| prefix(a) == prefix(b), |run| sort_keys(run, spare));
}
