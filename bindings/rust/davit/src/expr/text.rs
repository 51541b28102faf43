//! Writes an expression as a formula.

use super::node::{Node, Step};
use crate::formula::{Call, Operand, evaluate};
use crate::{Error, Result, TensorRef, Untyped, sys};
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

/// The formula for a node.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub text: String,
    pub operands: Vec<Operand<'a>>,
    pub targets: Vec<sys::davit_tensor>,
    tensors: HashMap<sys::davit_tensor, Name>,
    statements: usize,
}

#[derive(Clone, Copy)]
enum Name {
    Operand(usize),
    Target,
    Value(usize),
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operand(index) => write!(f, "a{index}"),
            Self::Target => f.write_str("target"),
            Self::Value(index) => write!(f, "v{index}"),
        }
    }
}

impl<'a> Written<'a> {
    /// Each operation is one statement, however often it is used, and each tensor one argument.
    /// Numbers are arguments too, so a new value compiles nothing.
    pub(super) fn of(root: &'a Arc<Node>) -> Self {
        let (mut written, mut shared) = (Self::default(), HashMap::new());
        // A node comes up twice: to queue its inputs, and then to take their names.
        let (mut left, mut names) = (vec![(root, false)], Vec::new());
        while let Some((node, has_inputs)) = left.pop() {
            if has_inputs {
                let first = names.len() - node.inputs.len();
                let name = written.add(&node.step, &names[first..]);
                names.truncate(first);
                names.push(name);
                if Arc::strong_count(node) > 1 {
                    shared.insert(Arc::as_ptr(node), name);
                }
            } else if let Some(&name) = shared.get(&Arc::as_ptr(node)) {
                names.push(name);
            } else {
                left.push((node, true));
                left.extend(node.inputs.iter().rev().map(|input| (input, false)));
            }
        }
        written.text.extend(names.last().map(Name::to_string));
        written
    }

    fn add(&mut self, step: &'a Step, inputs: &[Name]) -> Name {
        let next = Name::Operand(self.operands.len());
        match step {
            Step::Tensor(core) => {
                *self.tensors.entry(core.layout.handle.raw()).or_insert_with(|| {
                    self.operands.push(TensorRef::<Untyped>::from_core(core).into());
                    next
                })
            }
            Step::Number(number) => {
                self.operands.push(*number);
                next
            }
            Step::Target(handle) => {
                self.targets.push(*handle);
                Name::Target
            }
            Step::Infix(operator) => {
                self.statement(format_args!("{} {operator} {}", inputs[0], inputs[1]))
            }
            Step::Function(function, keywords) => {
                let all: Vec<_> = inputs.iter().map(Name::to_string).collect();
                self.statement(format_args!("{function}({}{keywords})", all.join(", ")))
            }
            Step::Cast(dtype) => self.statement(format_args!("{dtype}({})", inputs[0])),
        }
    }

    fn statement(&mut self, value: fmt::Arguments<'_>) -> Name {
        let name = Name::Value(self.statements);
        self.statements += 1;
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{name} = {value}; ");
        name
    }

    /// `out` is the tensor that it will be written to, if there is one.
    pub(super) fn call(&self, out: Option<sys::davit_tensor>) -> Result<Call<'a>> {
        if self.targets.iter().any(|&target| Some(target) != out) {
            return Err(Error::invalid(
                "the expression that update passes to its closure can be used only in the one \
                 that the closure returns",
            ));
        }
        let give = |call: Call<'a>, (index, &operand): (usize, &Operand<'a>)| {
            call.arg(&Name::Operand(index).to_string(), operand)
        };
        Ok(self.operands.iter().enumerate().fold(evaluate(&self.text), give))
    }
}

/// The caller has written no text for the message to point into.
pub(super) fn without_place(error: Error) -> Error {
    let first_line = error.message().lines().next().unwrap_or_default();
    match first_line.strip_prefix("line 1, column ").and_then(|rest| rest.split_once(": ")) {
        Some((_, cause)) => Error::new(error.code(), cause),
        None => error,
    }
}
