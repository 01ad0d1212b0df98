//! Spreads independent jobs over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::limits::STACK_BYTES;

/// More threads than this gain little, and each reserves address space.
const MOST_THREADS: usize = 8;
/// Fewer jobs than this are done before a second thread has started.
const JOBS_PER_THREAD: usize = 8;

/// The results come back in the order of the jobs.
pub fn map<Job: Sync, Output: Send>(
    jobs: &[Job],
    run: impl Fn(&Job) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else {
                return done;
            };
            done.push((index, run(job)));
        }
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..threads_for(jobs.len())).filter_map(spawn).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn threads_for(jobs: usize) -> usize {
    let wanted = (jobs / JOBS_PER_THREAD).min(MOST_THREADS);
    if wanted <= 1 {
        return 1;
    }
    thread::available_parallelism()
        .map_or(1, usize::from)
        .min(wanted)
}
