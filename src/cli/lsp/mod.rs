//! `userdata lsp`: a language server over the same checks. It reads the editor's text, and writes no file.

mod cursor;
mod features;
mod json_cursor;
mod positions;
mod transport;

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::ops::finding::{Detail, Finding};
use crate::ops::fix::{self, Reach};
use crate::ops::input::{CheckSettings, Overlay, Unsaved};
use crate::ops::validate::{self, Request, Subject};
use crate::source::Files;
use features::Document;
use positions::{Position, Range};
use transport::Frame;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const FIX_ALL: &str = "source.fixAll.userdata";

struct Server<'a> {
    files: &'a dyn Files,
    /// By their URIs.
    documents: BTreeMap<String, Document>,
    unsaved: Unsaved,
    is_shut_down: bool,
}

/// Serves until the editor leaves, and tells whether it asked for a shutdown first.
pub fn serve(
    mut input: impl BufRead,
    mut output: impl Write,
    files: &dyn Files,
) -> io::Result<bool> {
    let mut server = Server {
        files,
        documents: BTreeMap::new(),
        unsaved: Unsaved::new(),
        is_shut_down: false,
    };
    loop {
        let reply = match transport::read(&mut input)? {
            Frame::End => return Ok(server.is_shut_down),
            Frame::Message(message) if message["method"] == "exit" => {
                return Ok(server.is_shut_down);
            }
            Frame::Message(message) => server.handle_or_fail(&message),
            Frame::Malformed(cause) => Some(failure(&Json::Null, PARSE_ERROR, &cause)),
        };
        if let Some(reply) = reply {
            transport::write(&mut output, &reply)?;
        }
    }
}

fn failure(id: &Json, code: i32, message: &str) -> Json {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

fn capabilities() -> Json {
    json!({
        "serverInfo": {"name": "userdata", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix", FIX_ALL]},
            "completionProvider": {},
            "hoverProvider": true,
        },
    })
}

fn request_for(path: &Path) -> Request {
    Request {
        subject: Subject::InEditor(path.to_owned()),
        kind: None,
        provider: None,
        check: CheckSettings::default(),
        settings_near: Some(path.to_owned()),
        detail: Detail::PositionsOnly,
        variables: Default::default(),
        instance: None,
        runs_shellcheck: false,
        records: validate::Records::Nothing,
    }
}

impl Server<'_> {
    /// A fault of ours in one document must not end the service of the others.
    fn handle_or_fail(&mut self, message: &Json) -> Option<Json> {
        let handled = panic::catch_unwind(AssertUnwindSafe(|| self.handle(message)));
        handled.unwrap_or_else(|_| {
            Some(failure(
                message.get("id")?,
                INTERNAL_ERROR,
                "the server failed on this document",
            ))
        })
    }

    fn handle(&mut self, message: &Json) -> Option<Json> {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => Some(match self.answer(method, params) {
                Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
                Err((code, cause)) => failure(id, code, cause),
            }),
            (Some(method), None) => self.notice(method, params),
            (None, _) => Some(failure(
                &message["id"],
                INVALID_REQUEST,
                "the message has no `method`",
            )),
        }
    }

    fn answer(&mut self, method: &str, params: &Json) -> Result<Json, (i32, &'static str)> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let document = self.documents.get(uri);
        let position = || {
            Position::deserialize(&params["position"])
                .map_err(|_| (INVALID_PARAMS, "`position` is not one"))
        };
        match method {
            _ if self.is_shut_down => Err((INVALID_REQUEST, "the server is shut down")),
            "initialize" => Ok(capabilities()),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Json::Null)
            }
            "textDocument/completion" => position().map(|at| {
                document
                    .and_then(|open| open.completion(at))
                    .unwrap_or(json!([]))
            }),
            "textDocument/hover" => {
                position().map(|at| document.and_then(|open| open.hover(at)).unwrap_or_default())
            }
            "textDocument/codeAction" => {
                let range = Range::deserialize(&params["range"])
                    .map_err(|_| (INVALID_PARAMS, "`range` is not one"))?;
                Ok(document.map_or(json!([]), |open| {
                    self.actions(uri, open, range, &params["context"]["only"])
                }))
            }
            _ => Err((METHOD_NOT_FOUND, "there is no such method")),
        }
    }

    /// Gives the notification that follows from one.
    fn notice(&mut self, method: &str, params: &Json) -> Option<Json> {
        let uri = params["textDocument"]["uri"].as_str()?;
        let text = match method {
            "textDocument/didOpen" => params["textDocument"]["text"].as_str()?.to_owned(),
            "textDocument/didChange" => params["contentChanges"].as_array()?.last()?["text"]
                .as_str()?
                .to_owned(),
            "textDocument/didSave" => self.documents.get(uri)?.text.clone(),
            "textDocument/didClose" => {
                self.unsaved.remove(&self.documents.remove(uri)?.path);
                return Some(published(uri, json!([]), &Json::Null));
            }
            _ => return None,
        };
        let path = self.path_of(uri)?;
        self.unsaved.insert(path.clone(), text.clone().into_bytes());
        let document = Document {
            findings: self.findings(&path),
            path,
            text,
        };
        let notification = published(
            uri,
            document.diagnostics(),
            &params["textDocument"]["version"],
        );
        self.documents.insert(uri.into(), document);
        Some(notification)
    }

    fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let text = percent_encoding::percent_decode_str(uri.strip_prefix("file://")?)
            .decode_utf8()
            .ok()?;
        // On Windows a slash stands before the drive.
        let path = PathBuf::from(if cfg!(windows) {
            text.trim_start_matches('/')
        } else {
            &text
        });
        Some(self.files.resolve(&path).unwrap_or(path))
    }

    fn overlay(&self) -> Overlay<'_> {
        Overlay {
            files: self.files,
            unsaved: &self.unsaved,
        }
    }

    /// Nothing, where the repository's settings cannot be read: `validate` says why.
    fn findings(&self, path: &Path) -> Vec<Finding> {
        let files = self.overlay();
        let Ok(done) = validate::validate(&request_for(path), &files) else {
            return Vec::new();
        };
        let is_here = |name: &Path| {
            name == path || files.resolve(name).is_ok_and(|resolved| resolved == path)
        };
        done.result
            .findings
            .into_iter()
            .filter(|finding| is_here(Path::new(&finding.place.file)))
            .collect()
    }

    /// `only` are the kinds that the editor asks for, if it names any.
    fn actions(&self, uri: &str, document: &Document, range: Range, only: &Json) -> Json {
        let is_asked = |kind: &str| {
            only.as_array().is_none_or(|kinds| {
                kinds
                    .iter()
                    .filter_map(Json::as_str)
                    .any(|asked| kind.starts_with(asked))
            })
        };
        let mut actions = if is_asked("quickfix") {
            document.quick_fixes(uri, range)
        } else {
            Vec::new()
        };
        let has_safe_fix = document
            .findings
            .iter()
            .any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe));
        if has_safe_fix && is_asked(FIX_ALL) {
            actions.extend(self.fix_all(uri, document));
        }
        actions.into()
    }

    fn fix_all(&self, uri: &str, document: &Document) -> Option<Json> {
        let mended = fix::mend(&request_for(&document.path), Reach::Safe, &self.overlay()).ok()?;
        let change = mended
            .changes
            .iter()
            .find(|change| change.path == document.path)?;
        let edits = document.replacement(str::from_utf8(&change.after).ok()?);
        Some(json!({
            "title": "userdata: apply all safe fixes",
            "kind": FIX_ALL,
            "edit": {"changes": {uri: edits}},
        }))
    }
}

fn published(uri: &str, diagnostics: Json, version: &Json) -> Json {
    let mut params = json!({"uri": uri, "diagnostics": diagnostics});
    if version.is_number() {
        params["version"] = version.clone();
    }
    json!({"jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": params})
}
