//! `inspect`: one payload as its layers, as the config that the guest ends up with, as its boot, or as the
//! machine that results.

mod merged;
mod state;
mod timeline;

pub use timeline::{Event, Timeline, timeline};

use anyhow::Result;

use crate::boot::Image;
use crate::ops::boots::{self, Boots};
use crate::ops::finding::{WithMessages, with_messages};
use crate::ops::input::{self, Input, Selection};
use crate::ops::pack;
use crate::payload::{self, Layer};
use crate::source::Files;
use crate::syntax::doc::Node;
use crate::syntax::secret::Secrets;

pub struct Request {
    pub input: Input,
    pub selection: Selection,
    pub question: Question,
    pub image: Option<&'static Image>,
    pub secrets: Secrets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Layers,
    Merged,
    Boot,
    State,
}

pub enum View {
    Layers,
    Merged(Node),
    Boot(Timeline),
    State(serde_json::Value),
    /// No payload could be chosen, and the question needs one.
    Nothing,
}

/// What could be read is shown even where the rest could not.
pub struct Inspection {
    pub root: Layer,
    /// The payload's place among those of `root`, or why there is none.
    pub chosen: Result<usize>,
    pub view: View,
    pub is_damaged: bool,
}

impl Inspection {
    pub fn payload(&self) -> Option<&Layer> {
        let index = *self.chosen.as_ref().ok()?;
        self.root.payloads().get(index).copied()
    }
}

pub fn inspect(request: &Request, files: &dyn Files) -> Result<WithMessages<Inspection>> {
    with_messages(|messages| {
        let loaded = pack::load(&request.selection, &request.input, files, messages)?;
        let root = &loaded.root;
        let payload = match request.selection.choose(root, messages) {
            Ok(payload) => payload,
            Err(refusal) => {
                let view = match request.question {
                    Question::Layers => View::Layers,
                    _ => View::Nothing,
                };
                return Ok(Inspection {
                    root: loaded.root,
                    chosen: Err(refusal),
                    view,
                    is_damaged: true,
                });
            }
        };
        let mut report = payload.damage();
        let is_damaged = report.has_errors();
        let mask = payload::mask_of(&loaded.roots(), request.secrets);
        let view = match request.question {
            Question::Layers => View::Layers,
            Question::Boot => {
                merged::explain_omissions(payload, &mut report);
                let notes = &mut messages.notes;
                let replay =
                    |data| timeline(data, &loaded.arrival(data), request.image, &mask, notes);
                View::Boot(payload.user_data().map(replay).unwrap_or_default())
            }
            Question::State => {
                let boots = Boots::of(
                    &loaded,
                    payload,
                    boots::image(request.image, &request.input, files, messages)?,
                );
                View::State(state::state(&boots, payload, &mask, &mut messages.notes)?)
            }
            Question::Merged => View::Merged(merged::config(payload, mask, &mut report)),
        };
        input::show(root, report, messages);
        Ok(Inspection {
            root: loaded.root,
            chosen: Ok(request.selection.index()),
            view,
            is_damaged,
        })
    })
}
