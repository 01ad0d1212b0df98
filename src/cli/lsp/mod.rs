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

use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    Notification, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, Completion, HoverRequest, Initialize, Request as Method, Shutdown,
};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOptions, CodeActionParams, CompletionOptions,
    InitializeResult, PublishDiagnosticsParams, ServerCapabilities, ServerInfo,
    TextDocumentPositionParams, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::ops::finding::{Detail, Finding};
use crate::ops::fix::{self, Reach};
use crate::ops::input::{CheckSettings, Overlay, Unsaved};
use crate::ops::validate::{self, Request, Subject};
use crate::source::Files;
use features::Document;
use transport::Frame;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.userdata");

/// An error code of JSON-RPC, and its cause.
type Failure = (i32, String);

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
            Frame::Message(message) if message["method"] == Exit::METHOD => {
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

fn capabilities() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
        ..Default::default()
    };
    InitializeResult {
        server_info: Some(ServerInfo {
            name: "userdata".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions.into()),
            completion_provider: Some(CompletionOptions::default()),
            hover_provider: Some(true.into()),
            ..Default::default()
        },
    }
}

fn parameters<T: DeserializeOwned>(params: &Json) -> Result<T, Failure> {
    T::deserialize(params).map_err(|error| (INVALID_PARAMS, error.to_string()))
}

fn notice_of<N: Notification>(params: &Json) -> Option<N::Params> {
    parameters(params).ok()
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
                Err((code, cause)) => failure(id, code, &cause),
            }),
            (Some(method), None) => self.notice(method, params),
            (None, _) => Some(failure(
                &message["id"],
                INVALID_REQUEST,
                "the message has no `method`",
            )),
        }
    }

    fn answer(&mut self, method: &str, params: &Json) -> Result<Json, Failure> {
        let cursor = || {
            let at: TextDocumentPositionParams = parameters(params)?;
            let document = self.documents.get(at.text_document.uri.as_str());
            Ok::<_, Failure>(document.map(|open| (open, at.position)))
        };
        Ok(match method {
            _ if self.is_shut_down => {
                return Err((INVALID_REQUEST, "the server is shut down".into()));
            }
            Initialize::METHOD => json!(capabilities()),
            Shutdown::METHOD => {
                self.is_shut_down = true;
                Json::Null
            }
            Completion::METHOD => json!(
                cursor()?
                    .and_then(|(open, at)| open.completion(at))
                    .unwrap_or_default()
            ),
            HoverRequest::METHOD => json!(cursor()?.and_then(|(open, at)| open.hover(at))),
            CodeActionRequest::METHOD => json!(self.actions(&parameters(params)?)),
            _ => return Err((METHOD_NOT_FOUND, "there is no such method".into())),
        })
    }

    /// Gives the notification that follows from one.
    fn notice(&mut self, method: &str, params: &Json) -> Option<Json> {
        let published = match method {
            DidOpenTextDocument::METHOD => {
                let opened = notice_of::<DidOpenTextDocument>(params)?.text_document;
                self.check(opened.uri, opened.text, Some(opened.version))?
            }
            DidChangeTextDocument::METHOD => {
                let mut change = notice_of::<DidChangeTextDocument>(params)?;
                let (document, text) = (change.text_document, change.content_changes.pop()?.text);
                self.check(document.uri, text, Some(document.version))?
            }
            DidSaveTextDocument::METHOD => {
                let uri = notice_of::<DidSaveTextDocument>(params)?.text_document.uri;
                let text = self.documents.get(uri.as_str())?.text.clone();
                self.check(uri, text, None)?
            }
            DidCloseTextDocument::METHOD => {
                let uri = notice_of::<DidCloseTextDocument>(params)?.text_document.uri;
                self.unsaved
                    .remove(&self.documents.remove(uri.as_str())?.path);
                PublishDiagnosticsParams::new(uri, Vec::new(), None)
            }
            _ => return None,
        };
        Some(json!({"jsonrpc": "2.0", "method": PublishDiagnostics::METHOD, "params": published}))
    }

    fn check(
        &mut self,
        uri: Uri,
        text: String,
        version: Option<i32>,
    ) -> Option<PublishDiagnosticsParams> {
        let path = self.path_of(uri.as_str())?;
        self.unsaved.insert(path.clone(), text.clone().into_bytes());
        let document = Document {
            uri: uri.clone(),
            findings: self.findings(&path),
            path,
            text,
        };
        let diagnostics = document.diagnostics();
        self.documents.insert(uri.as_str().into(), document);
        Some(PublishDiagnosticsParams::new(uri, diagnostics, version))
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

    fn actions(&self, asked: &CodeActionParams) -> Vec<CodeAction> {
        let Some(document) = self.documents.get(asked.text_document.uri.as_str()) else {
            return Vec::new();
        };
        let is_asked = |kind: CodeActionKind| {
            let only = asked.context.only.as_ref();
            only.is_none_or(|kinds| {
                kinds
                    .iter()
                    .any(|asked| kind.as_str().starts_with(asked.as_str()))
            })
        };
        let mut actions = Vec::new();
        if is_asked(CodeActionKind::QUICKFIX) {
            actions.extend(document.quick_fixes(asked.range));
        }
        let has_safe_fix = document
            .findings
            .iter()
            .any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe));
        if has_safe_fix && is_asked(FIX_ALL) {
            actions.extend(self.fix_all(document));
        }
        actions
    }

    fn fix_all(&self, document: &Document) -> Option<CodeAction> {
        let mended = fix::mend(&request_for(&document.path), Reach::Safe, &self.overlay()).ok()?;
        let change = mended
            .changes
            .iter()
            .find(|change| change.path == document.path)?;
        let edits = document.replacement(str::from_utf8(&change.after).ok()?);
        Some(document.action("userdata: apply all safe fixes".into(), FIX_ALL, edits))
    }
}
