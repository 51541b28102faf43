//! Sizes, offsets and constants against the C compiler's.

use crate::support::Outcome;
use davit::sys;
use std::collections::BTreeSet;
use std::mem::offset_of;
use std::{env, fs};

fn width<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

macro_rules! fact {
    (size $type:ident) => {
        vec![format!("size {} {}", stringify!($type), size_of::<sys::$type>())]
    };
    (field $type:ident.$field:ident) => {{
        let name = concat!(stringify!($type), ".", stringify!($field));
        vec![
            format!("offset {name} {}", offset_of!(sys::$type, $field)),
            format!("width {name} {}", width(|value: &sys::$type| &value.$field)),
        ]
    }};
    (constant $name:ident) => {
        vec![format!("constant {} {}", stringify!($name), sys::$name)]
    };
}

macro_rules! facts {
    ($($kind:ident $name:ident $(.$field:ident)?;)*) => {
        fn facts() -> Vec<String> {
            [$(fact!($kind $name $(.$field)?)),*].concat()
        }
    };
}

include!("generated_facts.rs");

#[test]
fn layouts_and_constants_are_the_c_compilers() -> Outcome {
    let Some(file) = env::var_os("DAVIT_TEST_ABI_FACTS") else {
        skip!("DAVIT_TEST_ABI_FACTS does not name the build's abi-facts.txt")
    };
    let in_c: BTreeSet<_> = fs::read_to_string(file)?.lines().map(str::to_owned).collect();
    let in_rust = BTreeSet::from_iter(facts());
    assert!(in_c.contains("size DLManagedTensorVersioned 80"));
    assert_eq!(in_c.symmetric_difference(&in_rust).collect::<Vec<_>>(), [""; 0]);
    Ok(())
}

#[test]
fn the_crate_has_the_librarys_version() -> Outcome {
    assert_eq!(davit::version()?, env!("CARGO_PKG_VERSION"));
    Ok(())
}
