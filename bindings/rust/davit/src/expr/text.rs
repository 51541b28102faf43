//! Writes an expression as a formula.

use crate::formula::{Call, Operand, evaluate};
use crate::{Dtype, Error, Result, sys};
use std::collections::HashMap;
use std::fmt::{self, Write};

#[derive(Clone)]
pub(super) enum Step<'a> {
    Operand(Operand<'a>),
    /// The tensor that `update` writes to. A reference in its place could leave the closure, and be
    /// read from by another thread during the write.
    Target(sys::davit_tensor),
    Infix(&'static str),
    /// Its name, its count of operands, and text to follow them.
    Function(&'static str, usize, String),
    Cast(Dtype),
}

/// The formula for some steps.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub text: String,
    pub operands: Vec<Operand<'a>>,
    pub targets: Vec<sys::davit_tensor>,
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
    /// Each operation is a statement. Numbers are arguments, so a new value compiles nothing.
    pub(super) fn of(steps: &[Step<'a>]) -> Self {
        let (mut written, mut stack, mut tensors) = (Self::default(), Vec::new(), HashMap::new());
        for (index, step) in steps.iter().enumerate() {
            let name = match *step {
                Step::Operand(operand) => {
                    let next = written.operands.len();
                    let handle = operand.tensor().map(|core| core.layout.handle.raw());
                    let at = handle.map_or(next, |handle| *tensors.entry(handle).or_insert(next));
                    if at == next {
                        written.operands.push(operand);
                    }
                    Name::Operand(at)
                }
                Step::Target(handle) => {
                    written.targets.push(handle);
                    Name::Target
                }
                _ => {
                    // Writing to a string cannot fail.
                    let _ = written.statement(Name::Value(index), step, &mut stack);
                    Name::Value(index)
                }
            };
            stack.push(name);
        }
        written.text.extend(stack.last().map(Name::to_string));
        written
    }

    fn statement(&mut self, name: Name, step: &Step<'_>, stack: &mut Vec<Name>) -> fmt::Result {
        let (text, mut last) = (&mut self.text, |count| stack.split_off(stack.len() - count));
        write!(text, "{name} = ")?;
        match step {
            Step::Infix(operator) => {
                let both = last(2);
                write!(text, "{} {operator} {}; ", both[0], both[1])
            }
            Step::Function(function, count, keywords) => {
                let all: Vec<_> = last(*count).iter().map(Name::to_string).collect();
                write!(text, "{function}({}{keywords}); ", all.join(", "))
            }
            Step::Cast(dtype) => write!(text, "{dtype}({}); ", last(1)[0]),
            Step::Operand(_) | Step::Target(_) => Ok(()),
        }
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
