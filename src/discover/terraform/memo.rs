//! Each local, variable and output is worked out once, however often it is used.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::{Rc, Weak};

use super::value::{Data, Value};
use crate::diagnostic::Report;
use crate::discover::context::Context;
use crate::source::Span;
use crate::syntax::secret;

/// The values of one module instance that hold in every variant, by their addresses.
#[derive(Default)]
pub struct Memo(RefCell<HashMap<String, Entry>>);

/// The values that rest on a guess, and so hold for one variant only: by their `Memo`, their address, and whether they
/// could make variants. They keep the `Memo` alive, so that its pointer is not used again.
pub type Guessed = HashMap<(*const Memo, String, bool), (Rc<Memo>, Entry)>;

#[derive(Clone)]
pub struct Entry {
    value: Value,
    traces: Option<Rc<Shared>>,
    /// The levels of nesting that it took to work out.
    pub height: usize,
}

/// The files that were read for a value, and the mistakes in them. They count only if the value does.
#[derive(Default)]
pub struct Traces {
    pub opened: Vec<PathBuf>,
    pub problems: Report,
    sensitive: Vec<Span>,
    /// How often a sensitive value was used, here or in a remembered value.
    pub sensitive_uses: usize,
    pub has_dormant_text: bool,
    /// Why a file that it needs could not be read.
    pub unread_file: Option<&'static str>,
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
        self.opened.is_empty()
            && self.problems.is_empty()
            && self.inner.is_empty()
            && self.sensitive.is_empty()
            && !self.has_dormant_text
            && self.unread_file.is_none()
    }

    pub fn hide(&mut self, value: &Value) {
        self.sensitive_uses += 1;
        add_texts(value, &mut self.sensitive);
    }

    /// Of a value that counts only for its syntax. Its secrets must still be masked.
    pub fn report_only_secrets(&self, context: &mut Context) {
        context.sensitive.extend_from_slice(&self.sensitive);
        let (mut waiting, mut seen) = (Vec::from_iter(&self.inner), HashSet::new());
        while let Some(shared) = waiting.pop() {
            if seen.insert(Rc::as_ptr(shared)) {
                context
                    .sensitive
                    .extend_from_slice(&shared.traces.sensitive);
                waiting.extend(&shared.traces.inner);
            }
        }
    }

    pub fn report(&self, file: &Rc<Reporting>, context: &mut Context) {
        let (file, mut waiting) = (Rc::downgrade(file), vec![self]);
        while let Some(traces) = waiting.pop() {
            context.opened.extend_from_slice(&traces.opened);
            context.sensitive.extend_from_slice(&traces.sensitive);
            context.problems.copy_from(&traces.problems, |_| true);
            for shared in traces.inner.iter().rev() {
                if !shared.reported_in.replace(file.clone()).ptr_eq(&file) {
                    waiting.push(&shared.traces);
                }
            }
        }
    }
}

impl Memo {
    pub fn get(&self, address: &str) -> Option<Entry> {
        self.0.borrow().get(address).cloned()
    }

    pub fn insert(&self, address: String, entry: Entry) {
        self.0.borrow_mut().insert(address, entry);
    }
}

impl Entry {
    pub fn new(value: Value, traces: Traces, height: usize) -> Self {
        let traces = (!traces.is_empty()).then(|| {
            Rc::new(Shared {
                traces,
                reported_in: RefCell::default(),
            })
        });
        Self {
            value,
            traces,
            height,
        }
    }

    pub fn has_dormant_text(&self) -> bool {
        self.traces
            .as_ref()
            .is_some_and(|own| own.traces.has_dormant_text)
    }

    /// Its traces become those of its user.
    pub fn used_by(self, user: &mut Traces) -> Value {
        user.sensitive_uses += usize::from(
            self.traces
                .as_ref()
                .is_some_and(|own| own.traces.sensitive_uses > 0),
        );
        user.has_dormant_text |= self.has_dormant_text();
        user.unread_file = user
            .unread_file
            .or(self.traces.as_ref().and_then(|own| own.traces.unread_file));
        user.inner.extend(self.traces);
        self.value
    }
}

fn add_texts(value: &Value, texts: &mut Vec<Span>) {
    match &value.data {
        Data::List(items, _) | Data::AtMost(items) => {
            items.iter().for_each(|item| add_texts(item, texts))
        }
        Data::Map(members, _) => members
            .values()
            .for_each(|(_, member)| add_texts(member, texts)),
        Data::Base64(inner) | Data::Gzip(inner) | Data::Each(inner) => add_texts(inner, texts),
        Data::Text(_) | Data::Either(..) | Data::Number(_) => {
            let text = value.text();
            let is_stand_in =
                text.holes().words_in(0..text.len()) == std::slice::from_ref(&(0..text.len()));
            if !is_stand_in && !secret::is_keyword(text.bytes()) {
                texts.push(text.whole());
            }
        }
        _ => {}
    }
}
