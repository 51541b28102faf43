//! Links the library that `DAVIT_LIBRARY` names, else the installed one, else one that it compiles.
//! With the feature `dynamic-loading` there is nothing to do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const OLDEST: &str = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_DYNAMIC_LOADING").is_some() || setting("DOCS_RS").is_some() {
        return;
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let outcome = match setting("DAVIT_LIBRARY") {
        Some(file) => link_file(&file, &out),
        None => match pkg_config::Config::new().atleast_version(OLDEST).probe("davit") {
            Ok(_) => Ok(()),
            Err(_) => compile(&out).map_err(|problem| {
                format!(
                    "Davit's library could not be compiled: {problem}. To use a ready one instead, \
                     of version {OLDEST} or later, add the folder of davit.pc to PKG_CONFIG_PATH, \
                     set DAVIT_LIBRARY to its file, or turn on the feature dynamic-loading."
                )
            }),
        },
    };
    if let Err(problem) = outcome {
        println!("cargo::error={problem}");
        std::process::exit(1);
    }
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Links a copy, because `cargo run` puts only folders of its own on the library path.
fn link_file(file: &Path, out: &Path) -> Result<(), String> {
    if file.is_relative() {
        return Err(format!("DAVIT_LIBRARY is {file:?}, but a build needs the file's full path"));
    }
    let name = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => "davit.dll",
        _ => concat!("libdavit.so.", env!("CARGO_PKG_VERSION_MAJOR")),
    };
    // The linker's own complaints about a wrong file would not name the cause.
    let function = b"davit_version_number";
    let is_another = |bytes: Vec<u8>| !bytes.windows(function.len()).any(|part| part == function);
    if file.is_dir() || fs::read(file).is_ok_and(is_another) {
        return Err(format!("DAVIT_LIBRARY is {file:?}, but must name the file {name}"));
    }
    // An earlier copy may be read-only, or in use.
    let _ = fs::remove_file(out.join(name));
    fs::copy(file, out.join(name))
        .map_err(|error| format!("cannot read {file:?}, which DAVIT_LIBRARY names: {error}"))?;
    println!("cargo::rerun-if-changed={}", file.display());
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib:+verbatim={name}");
    Ok(())
}

/// Links statically, so that the program runs wherever it is copied.
fn compile(out: &Path) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let script = root.join("tools/install/from_source.py");
    if !script.exists() {
        return Err("this copy of the crate lacks the library's source".into());
    }
    if env::var_os("TARGET") != env::var_os("HOST") {
        return Err("the crate cannot do that for another target".into());
    }
    setting("DAVIT_GPU_ARCHITECTURES");
    for source in ["meson.build", "include", "lib", "tools/build", "tools/install"] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let jobs = env::var("NUM_JOBS").expect("cargo sets it");
    let status = Command::new("python3")
        .arg(script)
        .args(["--static", "--jobs", &jobs])
        .arg(out)
        .status()
        .map_err(|error| format!("that needs python3, which did not start ({error})"))?;
    if !status.success() {
        return Err("the last lines below say why".into());
    }
    if let Ok(warning) = fs::read_to_string(out.join("warning.txt")) {
        println!("cargo::warning={warning} After `cargo clean`, a build tries again.");
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=static=davit-static");
    println!("cargo::rustc-link-lib=stdc++");
    Ok(())
}
