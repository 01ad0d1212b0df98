//! The modules and templates that one thread has parsed, so that none is parsed or worked out once for each use.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hcl_edit::expr::Expression;

use super::may_hold_user_data;
use super::memo::Memo;
use super::module::{DEEPEST_MODULE, Module, Program, is_module_file};
use crate::discover::context::{Context, PathId};
use crate::discover::variables::Variables;
use crate::source::{Quoting, Span, SpanId, Src, TextBuilder};
use crate::syntax::template::terraform::{self, Element, Form};

/// What was parsed of each span, with the span itself, so that its id is not used again.
type BySpan<T> = RefCell<HashMap<SpanId, (Span, T)>>;

#[derive(Default)]
pub struct Modules {
    called: RefCell<HashMap<(PathId, Program), Rc<Module>>>,
    /// Whether a folder, or one that it calls, may hold user-data.
    holders: RefCell<HashMap<(PathId, usize), bool>>,
    /// Those of the folder that is being checked.
    roots: RefCell<HashMap<Program, Root>>,
    templates: BySpan<Result<Rc<[Element]>, Span>>,
    expressions: BySpan<Option<Rc<(Src, Expression)>>>,
}

struct Root {
    module: Rc<Module>,
    /// Those that `memo` was worked out with.
    variables: Variables,
    memo: Rc<Memo>,
}

impl Modules {
    /// By its folder, from that of the file that is being checked.
    pub(super) fn called(&self, folder: &str, program: Program, context: &Context) -> Rc<Module> {
        let mut called = self.called.borrow_mut();
        let entry = called.entry((context.identify(folder), program));
        let load = || Rc::new(Module::load(folder, program, context));
        entry.or_insert_with(load).clone()
    }

    /// Whether a file in `folder` calls a module that may hold user-data. Nothing is parsed to find that out.
    pub(super) fn leads_to_user_data(
        &self,
        code: &Src,
        folder: &str,
        depth: usize,
        context: &Context,
    ) -> bool {
        depth < DEEPEST_MODULE
            && local_sources(code).any(|source| {
                self.holds_user_data(&format!("{folder}/{source}"), depth + 1, context)
            })
    }

    fn holds_user_data(&self, folder: &str, depth: usize, context: &Context) -> bool {
        let key = (context.identify(folder), depth);
        if let Some(&known) = self.holders.borrow().get(&key) {
            return known;
        }
        let names = context.list(folder).into_iter();
        let holds = names
            .filter(|name| is_module_file(name))
            .filter_map(|name| context.open(&format!("{folder}/{name}")))
            .any(|(_, code)| {
                may_hold_user_data(&code) || self.leads_to_user_data(&code, folder, depth, context)
            });
        self.holders.borrow_mut().insert(key, holds);
        holds
    }

    /// The module of the file that is being checked, and the values that its other files have worked out.
    pub(super) fn root(&self, program: Program, context: &Context) -> (Rc<Module>, Rc<Memo>) {
        let load = || {
            let called = self.called.borrow();
            let known = called.get(&(context.identify("."), program)).cloned();
            known.unwrap_or_else(|| Rc::new(Module::load(".", program, context)))
        };
        let mut roots = self.roots.borrow_mut();
        let root = roots.entry(program).or_insert_with(|| Root {
            module: load(),
            variables: context.variables.clone(),
            memo: Rc::default(),
        });
        if root.variables != *context.variables {
            root.variables = context.variables.clone();
            root.memo = Rc::default();
        }
        (root.module.clone(), root.memo.clone())
    }

    /// The error is a marker that cannot be read.
    pub(super) fn template(&self, text: &Span, form: Form) -> Result<Rc<[Element]>, Span> {
        once(&self.templates, text, || {
            terraform::parse(text, form).map(Rc::from)
        })
    }

    /// What stands inside one of a template's markers, with the text that its own spans are in.
    pub(super) fn expression(&self, written: &Span) -> Option<Rc<(Src, Expression)>> {
        once(&self.expressions, written, || {
            // In brackets, an expression may span lines.
            let mut builder = TextBuilder::new(written, Quoting::Verbatim);
            builder.escape("(", written);
            builder.copy(written);
            builder.escape("\n)", written);
            let source = builder.finish();
            let expression = hcl_edit::parser::parse_expr(source.text()?).ok()?;
            Some(Rc::new((source, expression)))
        })
    }

    pub fn leave_folder(&self) {
        self.roots.take();
        self.templates.take();
        self.expressions.take();
    }
}

/// The folders in lines such as `source = "../web"`.
fn local_sources(code: &Src) -> impl Iterator<Item = &str> {
    let text = code.text().unwrap_or_default();
    text.match_indices("source").filter_map(|(at, key)| {
        let value = text[at + key.len()..]
            .trim_start_matches([' ', '\t', '"'])
            .strip_prefix(['=', ':'])?;
        let (path, _) = value.trim_start().strip_prefix('"')?.split_once('"')?;
        path.starts_with('.').then_some(path)
    })
}

fn once<T: Clone>(known: &BySpan<T>, span: &Span, parse: impl FnOnce() -> T) -> T {
    let mut known = known.borrow_mut();
    let (_, parsed) = known
        .entry(span.id())
        .or_insert_with(|| (span.clone(), parse()));
    parsed.clone()
}
