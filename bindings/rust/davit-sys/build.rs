//! Finds libdavit with pkg-config, unless it is to be opened at run time.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os("CARGO_FEATURE_DYNAMIC_LOADING").is_some() || env::var_os("DOCS_RS").is_some() {
        return;
    }
    let oldest = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    if let Err(error) = pkg_config::Config::new().atleast_version(oldest).probe("davit") {
        eprintln!("{error}");
        println!(
            "cargo::error=pkg-config found no Davit {oldest} or later. Add the folder of davit.pc \
             to PKG_CONFIG_PATH, or turn on the feature dynamic-loading."
        );
        std::process::exit(1);
    }
}
