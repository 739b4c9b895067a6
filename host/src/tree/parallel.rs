//! Spreads work on many files over a few threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const BATCH: usize = 64;
const MOST_THREADS: usize = 8;
/// Starting a thread costs about as much as asking the disk about this many files.
const ITEMS_PER_THREAD: usize = 500;

/// Applies `work` to each item, roughly in their order. Each thread makes its own state with `start`.
///
/// If the system refuses to start a thread, the others do its share. rayon would panic instead.
pub(super) fn map<T: Sync, S, R: Send>(
    items: &[T],
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_batches = || {
        let (mut state, mut done) = (start(), Vec::new());
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = items.chunks(BATCH).nth(number) else { return done };
            done.push((number, batch.iter().map(|item| work(&mut state, item)).collect()));
        }
    };
    let mut threads = (items.len() / ITEMS_PER_THREAD).min(MOST_THREADS);
    if threads > 1 {
        threads = threads.min(thread::available_parallelism().map_or(1, usize::from));
    }
    let mut batches: Vec<(usize, Vec<R>)> = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, take_batches).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut batches = take_batches();
        for other in others {
            batches.extend(other.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)));
        }
        batches
    });
    batches.sort_unstable_by_key(|(number, _)| *number);
    let mut results = Vec::with_capacity(items.len());
    batches.into_iter().for_each(|(_, batch)| results.extend(batch));
    results
}
