//! The modules and templates that one thread has parsed, so that none is parsed or worked out once for each use.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hcl_edit::expr::Expression;

use super::memo::Memo;
use super::module::{Module, Program};
use crate::discover::context::{Context, PathId};
use crate::discover::variables::Variables;
use crate::source::{Quoting, Span, SpanId, Src, TextBuilder};
use crate::syntax::template::terraform::{self, Element, Form};

/// What was parsed of each span, with the span itself, so that its id is not used again.
type BySpan<T> = RefCell<HashMap<SpanId, (Span, T)>>;

#[derive(Default)]
pub struct Modules {
    called: RefCell<HashMap<(PathId, Program), Rc<Module>>>,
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

fn once<T: Clone>(known: &BySpan<T>, span: &Span, parse: impl FnOnce() -> T) -> T {
    let mut known = known.borrow_mut();
    let (_, parsed) = known
        .entry(span.id())
        .or_insert_with(|| (span.clone(), parse()));
    parsed.clone()
}
