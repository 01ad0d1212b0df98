//! Spreads independent jobs over the cores.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::source::limits::STACK_BYTES;

/// More threads than this gain little, and each reserves address space.
const MOST_THREADS: usize = 8;
/// Fewer jobs than this are done before a second thread has started.
const JOBS_PER_THREAD: usize = 8;

/// The results come back in the order of the jobs. `run` gets all the jobs of a group at once, with its thread's `Cache`,
/// and gives a result for each.
pub fn map<'a, Job: Sync, Group: Hash + Eq, Cache: Default, Output: Send>(
    jobs: &'a [Job],
    group_of: impl Fn(&'a Job) -> Option<Group>,
    run: impl Fn(&[&Job], &Cache) -> Vec<Output> + Sync,
) -> Vec<Output> {
    let batches = batches(jobs.iter().map(group_of));
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut done, cache) = (Vec::new(), Cache::default());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = batches.get(index) else {
                return done;
            };
            let group = Vec::from_iter(batch.iter().map(|&job| &jobs[job]));
            done.extend(batch.iter().zip(run(&group, &cache)));
        }
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..threads_for(jobs.len()).min(batches.len()))
            .filter_map(spawn)
            .collect();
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

/// The places of each group's jobs. A job without a group is alone.
fn batches<Group: Hash + Eq>(groups: impl Iterator<Item = Option<Group>>) -> Vec<Vec<usize>> {
    let (mut batches, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (job, group) in groups.enumerate() {
        let place = group.map_or(batches.len(), |group| {
            *places.entry(group).or_insert(batches.len())
        });
        match batches.get_mut(place) {
            Some(batch) => batch.push(job),
            None => batches.push(vec![job]),
        }
    }
    batches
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
