//! The modules that one thread has read, so that none is parsed or worked out once for each file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::memo::Memo;
use super::module::{Module, Program};
use crate::discover::site::{Context, FolderId};
use crate::discover::variables::Variables;

#[derive(Default)]
pub struct Modules {
    called: RefCell<HashMap<(FolderId, Program), Rc<Module>>>,
    /// Only the latest folder is kept, because the files of a folder are checked in a row.
    roots: RefCell<HashMap<Program, Root>>,
}

struct Root {
    folder: FolderId,
    module: Rc<Module>,
    /// Those that `memo` was worked out with.
    variables: Variables,
    memo: Rc<Memo>,
}

impl Modules {
    /// By its folder, from that of the file that is being checked.
    pub(super) fn called(&self, folder: &str, program: Program, context: &Context) -> Rc<Module> {
        let mut called = self.called.borrow_mut();
        let entry = called.entry(((context.identify)(folder), program));
        let load = || Rc::new(Module::load(folder, program, context));
        entry.or_insert_with(load).clone()
    }

    /// The module of the file that is being checked, and the values that its other files have worked out.
    pub(super) fn root(&self, program: Program, context: &Context) -> (Rc<Module>, Rc<Memo>) {
        let folder = (context.identify)(".");
        let mut roots = self.roots.borrow_mut();
        roots.retain(|_, root| root.folder == folder);
        let root = roots.entry(program).or_insert_with(|| Root {
            folder,
            module: Rc::new(Module::load(".", program, context)),
            variables: context.variables.clone(),
            memo: Rc::default(),
        });
        if root.variables != *context.variables {
            root.variables = context.variables.clone();
            root.memo = Rc::default();
        }
        (root.module.clone(), root.memo.clone())
    }
}
