//! Each local, variable and output is worked out once, however often it is used.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::{Rc, Weak};

use super::Evaluator;
use crate::diagnostic::Report;
use crate::host::site::Context;
use crate::host::terraform::value::Value;

/// The values of one module instance that hold in every variant, by their addresses.
#[derive(Default)]
pub struct Memo(RefCell<HashMap<String, Entry>>);

/// The values that rest on a guess, and so hold for one variant only. They keep their `Memo` alive, so that its address
/// is not used again.
pub type Guessed = HashMap<(*const Memo, String, bool), (Rc<Memo>, Entry)>;

#[derive(Clone)]
pub struct Entry {
    value: Value,
    traces: Option<Rc<Shared>>,
}

/// The files that were read for a value, and the mistakes in them. They count only if the value does.
#[derive(Default)]
pub struct Traces {
    pub opened: Vec<PathBuf>,
    pub problems: Report,
    /// Those of the remembered values that it used.
    inner: Vec<Rc<Shared>>,
}

struct Shared {
    traces: Traces,
    /// So that each is reported once for a file.
    reported_in: RefCell<Weak<Reporting>>,
}

/// Stands for the check of one host file.
#[derive(Default)]
pub struct Reporting;

impl Traces {
    fn is_empty(&self) -> bool {
        self.opened.is_empty() && self.problems.is_empty() && self.inner.is_empty()
    }

    pub fn report(&self, file: &Rc<Reporting>, context: &mut Context) {
        let (file, mut waiting) = (Rc::downgrade(file), vec![self]);
        while let Some(traces) = waiting.pop() {
            context.opened.extend_from_slice(&traces.opened);
            context.problems.copy_from(&traces.problems, |_| true);
            for shared in traces.inner.iter().rev() {
                if !shared.reported_in.replace(file.clone()).ptr_eq(&file) {
                    waiting.push(&shared.traces);
                }
            }
        }
    }
}

impl Evaluator<'_, '_> {
    pub fn remembered(
        &mut self,
        memo: &Rc<Memo>,
        address: String,
        work: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let key = (Rc::as_ptr(memo), address, self.may_choose);
        let certain = memo.0.borrow().get(&key.1).cloned();
        let entry = if let Some(entry) = certain {
            entry
        } else if let Some((_, entry)) = self.guessed.get(&key) {
            self.guesses += 1;
            entry.clone()
        } else {
            let (guesses, outer) = (self.guesses, std::mem::take(&mut self.traces));
            let value = work(self);
            let traces = std::mem::replace(&mut self.traces, outer);
            let traces = (!traces.is_empty()).then(|| {
                Rc::new(Shared {
                    traces,
                    reported_in: RefCell::default(),
                })
            });
            let entry = Entry { value, traces };
            if self.guesses == guesses {
                memo.0.borrow_mut().insert(key.1, entry.clone());
            } else {
                self.guessed.insert(key, (memo.clone(), entry.clone()));
            }
            entry
        };
        self.traces.inner.extend(entry.traces);
        entry.value
    }
}
