//! Where answers, releases and rescinds race, and exactly one wins.
//!
//! Every offer and lease has a post, at its slot in the ledger. The post's one word holds its serial number
//! and its phase, so a stale id matches nothing.
//!
//! ```text
//! DECLINED <- OFFERED <-> WRITING -> ANSWERED        LEASED -> RELEASED
//!                |           |
//!             WITHDRAWN   ORPHANED
//! ```
//!
//! An answer wins by its step from `WRITING` to `ANSWERED`, when it is already written in full. Until then
//! the allocator may withdraw the offer, so it never has to wait for a thread that stalls in mid-answer.
//! Most declines fit in the word itself, and win in one step.
//! The winner then raises a flag. Unlike a link in a list, a flag is harmless when raised late or twice.

use std::mem::offset_of;
use std::sync::Arc;
use std::time::Duration;

use crossbeam::utils::CachePadded;
use smallvec::SmallVec;

use super::sync::{
    AtomicPtr, AtomicU64, OnceLock, Ordering, PAGE, PAGES, UnsafeCell, prefetch, prefetch_to_write,
};
use crate::allocator::Gate;
use crate::error::{ensure, error};
use crate::store::{Id, Slot, ones};
use crate::{Error, LeaseId, OfferId, Resources, ResourcesView, Result};

const EMPTY: u64 = 0;
const OFFERED: u64 = 1;
/// One answering thread has the sheet.
const WRITING: u64 = 2;
const ANSWERED: u64 = 3;
const WITHDRAWN: u64 = 4;
/// Withdrawn from under a writer, which keeps the sheet and frees it.
const ORPHANED: u64 = 5;
const LEASED: u64 = 6;
const RELEASED: u64 = 7;
/// Answered without the sheet. The word says for how many milliseconds the offer is refused.
const DECLINED: u64 = 8;

/// From the lowest bit, a word holds a phase, the milliseconds of a decline and a serial number.
const PHASE_BITS: u32 = 4;
const MILLISECOND_BITS: u32 = 20;
const SERIAL_SHIFT: u32 = PHASE_BITS + MILLISECOND_BITS;

fn state(id: impl Id, phase: u64) -> u64 {
    id.serial() << SERIAL_SHIFT | phase
}

fn phase(state: u64) -> u64 {
    state & ((1 << PHASE_BITS) - 1)
}

/// Why an answer lost, given the word that it found.
#[cold]
fn lost(offer: OfferId, found: u64) -> Error {
    match found == state(offer, WRITING) {
        true => error!(Busy, "another thread is answering {offer:?}"),
        false => offer.unknown(),
    }
}

/// What an offer holds, and room for its answer. Sheets are reused, buffers and all.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Sheet {
    pub offered: Resources,
    pub answer: Answer,
}

/// It starts a cache line, so that each side writes as few as it can.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Answer {
    /// How many of `parts` are accepted, or `None` for a decline.
    pub accepted: Option<usize>,
    pub refuse: Duration,
    pub parts: SmallVec<[Resources; 1]>,
}

/// The two cache lines of a sheet that hold the usual answer.
fn answer_lines(sheet: *const SheetCell) -> [*const u8; 2] {
    [0, 64].map(|line| sheet.cast::<u8>().wrapping_add(offset_of!(Sheet, answer) + line))
}

type SheetCell = UnsafeCell<Sheet>;

#[derive(Default)]
struct Post {
    state: AtomicU64,
    /// A box that the post owns while it is `OFFERED`, `ANSWERED`, `DECLINED` or `WITHDRAWN`.
    /// Only the clerk writes this.
    sheet: AtomicPtr<SheetCell>,
}

impl Post {
    /// Empties the post, and returns its former state with the sheet that it owned.
    fn clear(&self) -> (u64, Option<Box<SheetCell>>) {
        // Acquire: pairs with the Releases in `Board::answer`, so the sheet is at rest, or else its writer
        // has read the pointer.
        let state = self.state.swap(EMPTY, Ordering::Acquire);
        let owned = matches!(phase(state), OFFERED | ANSWERED | DECLINED | WITHDRAWN);
        // SAFETY: the post owned the box, and now that it is empty, nobody else can come to own it.
        (state, owned.then(|| unsafe { Box::from_raw(self.sheet.load(Ordering::Relaxed)) }))
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        self.clear();
    }
}

struct Page {
    posts: Box<[Post]>,
    /// One bit for each post that the clerk should look at.
    flags: Box<[AtomicU64]>,
    /// One bit for each word of `flags`.
    flagged: CachePadded<AtomicU64>,
}

/// The side that any thread may use. Pages are added as the ledger grows, and never move.
#[repr(align(128))] // Every answer reads it, so it shares its cache line with nothing.
pub(super) struct Board(Box<[OnceLock<Box<Page>>]>);

impl Board {
    fn find(&self, slot: Slot) -> Option<(&Page, usize)> {
        Some((self.0.get(slot as usize / PAGE)?.get()?, slot as usize % PAGE))
    }

    fn post(&self, slot: Slot) -> Option<&Post> {
        self.find(slot).map(|(page, index)| &page.posts[index])
    }

    fn flag(&self, slot: Slot) {
        if let Some((page, index)) = self.find(slot) {
            // Release, twice: pairs with the Acquires in `Clerk::flagged`, so each level is visible before
            // the one that leads to it.
            page.flags[index / 64].fetch_or(1 << (index % 64), Ordering::Release);
            page.flagged.fetch_or(1 << (index / 64), Ordering::Release);
        }
    }

    /// Answers an offer by letting `write` fill in its sheet. If that fails, the offer stays open.
    #[inline]
    pub fn answer(&self, offer: OfferId, write: impl FnOnce(&mut Sheet) -> Result<()>) -> Result<()> {
        let (offered, writing) = (state(offer, OFFERED), state(offer, WRITING));
        let lost = |found| lost(offer, found);
        let post = self.post(offer.slot()).ok_or_else(|| offer.unknown())?;
        // Acquire: pairs with the Release in `Clerk::post_offer`, so the pointer read next is no older than
        // this offer's. It is no newer either, if the offer is still open after that.
        let found = post.state.load(Ordering::Acquire);
        if found != offered {
            return Err(lost(found));
        }
        let sheet = post.sheet.load(Ordering::Relaxed);
        prefetch(sheet);
        answer_lines(sheet).into_iter().for_each(prefetch_to_write);
        // Acquire: pairs with the Release below, of an earlier writer that left the offer open.
        // Release: pairs with the Acquire in `Post::clear`, so the pointer is read before it is replaced.
        post.state.compare_exchange(offered, writing, Ordering::AcqRel, Ordering::Relaxed).map_err(lost)?;

        // SAFETY: the step to `WRITING` made the sheet this thread's alone.
        let outcome = unsafe { &*sheet }.with_mut(|sheet| write(unsafe { &mut *sheet }));
        let next = if outcome.is_ok() { state(offer, ANSWERED) } else { offered };
        // Release: hands the sheet back with what was written on it.
        if post.state.compare_exchange(writing, next, Ordering::Release, Ordering::Relaxed).is_err() {
            // SAFETY: the offer was orphaned, which leaves the box to its writer.
            drop(unsafe { Box::from_raw(sheet) });
            return Err(offer.unknown());
        }
        outcome.map(|()| self.flag(offer.slot()))
    }

    #[inline]
    pub fn decline(&self, offer: OfferId, refuse: Duration) -> Result<()> {
        let milliseconds = refuse.as_millis() as u64 % (1 << MILLISECOND_BITS);
        if Duration::from_millis(milliseconds) != refuse {
            return self.answer(offer, |sheet| {
                (sheet.answer.accepted, sheet.answer.refuse) = (None, refuse);
                Ok(())
            });
        }
        let post = self.post(offer.slot()).ok_or_else(|| offer.unknown())?;
        let declined = state(offer, DECLINED) | milliseconds << PHASE_BITS;
        // Relaxed: the word is all that there is to publish, and the flag does that.
        post.state
            .compare_exchange(state(offer, OFFERED), declined, Ordering::Relaxed, Ordering::Relaxed)
            .map_err(|found| lost(offer, found))?;
        self.flag(offer.slot());
        Ok(())
    }

    #[inline]
    pub fn release(&self, lease: LeaseId) -> Result<()> {
        let (leased, released) = (state(lease, LEASED), state(lease, RELEASED));
        // Relaxed: the word is all that there is to publish, and the flag does that.
        let release =
            |post: &Post| post.state.compare_exchange(leased, released, Ordering::Relaxed, Ordering::Relaxed);
        self.post(lease.slot()).and_then(|post| release(post).ok()).ok_or_else(|| lease.unknown())?;
        self.flag(lease.slot());
        Ok(())
    }

    /// Makes an offer unanswerable, unless an answer has won.
    fn withdraw(&self, offer: OfferId) -> bool {
        let withdrawn = |found: u64| match phase(found) {
            OFFERED => Some(state(offer, WITHDRAWN)),
            WRITING => Some(state(offer, ORPHANED)),
            _ => None,
        };
        // Relaxed: nobody touches the sheet on the strength of this. `Post::clear` acquires it.
        let withdraw = |post: &Post| post.state.fetch_update(Ordering::Relaxed, Ordering::Relaxed, withdrawn);
        let refused = self.post(offer.slot()).and_then(|post| withdraw(post).err());
        !matches!(refused.map(phase), Some(ANSWERED | DECLINED))
    }
}

impl Gate for Board {
    /// On failure, every one of `offers` is flagged: the clerk then finds each answered or withdrawn.
    fn secure(&self, offers: &[OfferId]) -> Result<()> {
        let answered = offers.iter().filter(|&&offer| !self.withdraw(offer)).count();
        if answered > 0 {
            offers.iter().for_each(|offer| self.flag(offer.slot()));
        }
        ensure!(answered == 0, Busy, "an answer came first");
        Ok(())
    }
}

/// What a flagged post says.
pub(super) enum Claim<'a> {
    Answered(OfferId, &'a Answer),
    /// The offer has yet to be rescinded and removed.
    Withdrawn(OfferId),
    Released(LeaseId),
}

/// The allocator's side of the board.
pub(super) struct Clerk {
    board: Arc<Board>,
    /// How many pages may exist.
    pages: usize,
    #[expect(clippy::vec_box, reason = "the boxes move between here and the posts")]
    spare: Vec<Box<SheetCell>>,
}

impl Default for Clerk {
    fn default() -> Self {
        Self {
            board: Arc::new(Board((0..PAGES).map(|_| OnceLock::new()).collect())),
            pages: 0,
            spare: Vec::new(),
        }
    }
}

impl Clerk {
    pub fn board(&self) -> &Arc<Board> {
        &self.board
    }

    fn empty_post(&mut self, slot: Slot) -> &Post {
        let (page, index) = (slot as usize / PAGE, slot as usize % PAGE);
        self.pages = self.pages.max(page + 1);
        let page = self.board.0[page].get_or_init(|| {
            let flags = (0..PAGE.div_ceil(64)).map(|_| AtomicU64::default()).collect();
            Box::new(Page {
                posts: (0..PAGE).map(|_| Post::default()).collect(),
                flags,
                flagged: Default::default(),
            })
        });
        &page.posts[index]
    }

    pub fn post_offer(&mut self, offer: OfferId, resources: &ResourcesView) {
        if let Some(later) = self.spare.iter().nth_back(8) {
            prefetch_to_write::<SheetCell>(&**later);
        }
        let sheet = self.spare.pop().unwrap_or_default();
        // SAFETY: the box is owned here.
        sheet.with_mut(|sheet| unsafe { &mut *sheet }.offered.overwrite(resources));
        let post = self.empty_post(offer.slot());
        post.sheet.store(Box::into_raw(sheet), Ordering::Relaxed);
        // Release: publishes the pointer and the sheet.
        post.state.store(state(offer, OFFERED), Ordering::Release);
    }

    pub fn post_lease(&mut self, lease: LeaseId) {
        // Relaxed: a thread can only learn the id through something that synchronises.
        self.empty_post(lease.slot()).state.store(state(lease, LEASED), Ordering::Relaxed);
    }

    /// Takes down a withdrawn offer or any lease. Returns `false` for a lease whose release has won.
    pub fn remove(&mut self, slot: Slot) -> bool {
        let (state, sheet) = self.board.post(slot).map(Post::clear).unwrap_or_default();
        self.spare.extend(sheet);
        phase(state) != RELEASED
    }

    /// Lowers every flag, and appends the slots that had one.
    pub fn flagged(&mut self, slots: &mut Vec<Slot>) {
        let pages = self.board.0[..self.pages].iter().enumerate();
        for (number, page) in pages.filter_map(|(number, page)| Some((number, page.get()?))) {
            // Relaxed: this only spares an exchange. A flag that it misses has its summons still to come.
            if page.flagged.load(Ordering::Relaxed) == 0 {
                continue;
            }
            for word in ones(page.flagged.swap(0, Ordering::Acquire)) {
                let flags = ones(page.flags[word].swap(0, Ordering::Acquire));
                slots.extend(flags.map(|bit| (number * PAGE + word * 64 + bit) as Slot));
            }
        }
    }

    /// Starts to fetch a post that is to be claimed later, and the answer at one that is nearer.
    #[inline]
    pub fn prefetch(&self, upcoming: &[Slot]) {
        let post = |distance: usize| self.board.post(*upcoming.get(distance)?);
        post(12).into_iter().for_each(|post| prefetch_to_write(post));
        // Relaxed: it is only a hint.
        if let Some(post) = post(4)
            && phase(post.state.load(Ordering::Relaxed)) == ANSWERED
        {
            answer_lines(post.sheet.load(Ordering::Relaxed)).into_iter().for_each(prefetch);
        }
    }

    /// Shows `settle` what was decided at a post, if anything. An answer or a release is taken down first.
    pub fn claim<T>(&mut self, slot: Slot, settle: impl FnOnce(Claim<'_>) -> T) -> Option<T> {
        let post = self.board.post(slot)?;
        // Acquire: pairs with the Release in `Board::answer`, so the answer is visible.
        let state = post.state.load(Ordering::Acquire);
        // Only the clerk moves a post on from a win, so a store will do, which waits for no cache line.
        let take_down = || post.state.store(EMPTY, Ordering::Relaxed);
        let serial = state >> SERIAL_SHIFT;
        match phase(state) {
            ANSWERED | DECLINED => {
                take_down();
                // SAFETY: the post owned the box, and is now empty.
                let sheet = unsafe { Box::from_raw(post.sheet.load(Ordering::Relaxed)) };
                let settled = sheet.with_mut(|sheet| {
                    // SAFETY: the box is owned here.
                    let answer = &mut unsafe { &mut *sheet }.answer;
                    if phase(state) == DECLINED {
                        let milliseconds = (state >> PHASE_BITS) % (1 << MILLISECOND_BITS);
                        (answer.accepted, answer.refuse) = (None, Duration::from_millis(milliseconds));
                    }
                    settle(Claim::Answered(Id::at(slot, serial), answer))
                });
                self.spare.push(sheet);
                Some(settled)
            }
            RELEASED => {
                take_down();
                Some(settle(Claim::Released(Id::at(slot, serial))))
            }
            WITHDRAWN | ORPHANED => Some(settle(Claim::Withdrawn(Id::at(slot, serial)))),
            _ => None,
        }
    }
}
