//! The graph behind an expression. Clones share its nodes, and no depth of it needs recursion.
//!
//! A node has no lifetime, or its `Drop` would hold an expression's borrows to the end of their
//! scope. `Expr` carries the lifetime instead, as a view does.

use crate::formula::Operand;
use crate::tensor::Core;
use crate::{Dtype, sys};
use std::mem;
use std::sync::Arc;

pub(super) enum Step {
    Tensor(Core),
    Number(Operand<'static>),
    /// The tensor that `update` writes to. As a `Tensor` it could leave the closure, and be read
    /// from by another thread during the write.
    Target(sys::davit_tensor),
    Infix(&'static str),
    /// Its name, and text to follow its inputs.
    Function(&'static str, String),
    Cast(Dtype),
}

pub(super) struct Node {
    pub step: Step,
    pub inputs: Vec<Arc<Node>>,
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut left = mem::take(&mut self.inputs);
        while let Some(input) = left.pop() {
            if let Some(mut node) = Arc::into_inner(input) {
                left.append(&mut node.inputs);
            }
        }
    }
}
