//! Compiles the program, has `bpftrim apply` make the proved steps, and generates the skeleton from the result.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libbpf_cargo::SkeletonBuilder;

const SOURCE: &str = "../counter.bpf.c";
const REWRITES: &str = "bpftrim.rewrites";

fn apply(compiled: &Path, trimmed: &Path) -> Result<(), String> {
    println!("cargo::rerun-if-changed={REWRITES}");
    println!("cargo::rerun-if-env-changed=BPFTRIM");
    let bpftrim = env::var("BPFTRIM").unwrap_or_else(|_| "bpftrim".into());
    let output = Command::new(&bpftrim)
        .arg("apply")
        .arg(compiled)
        .args(["--rewrites", REWRITES, "-o"])
        .arg(trimmed)
        .output()
        .map_err(|error| format!("cannot run {bpftrim}: {error}. Put bpftrim on PATH, or set BPFTRIM to its path."))?;

    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("bpftrim apply failed ({}): {messages}", output.status));
    }
    // Cargo hides all else that a build script prints, and these name the programs that were left as compiled.
    for line in messages.lines() {
        println!("cargo::warning={line}");
    }
    Ok(())
}

fn build() -> Result<(), String> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    // The skeleton is named after the file, so both objects have the same name.
    let compiled = out.join("counter.bpf.o");
    let trimmed = out.join("trimmed/counter.bpf.o");
    fs::create_dir_all(out.join("trimmed")).map_err(|error| error.to_string())?;

    println!("cargo::rerun-if-changed={SOURCE}");
    SkeletonBuilder::new()
        .source(SOURCE)
        .clang(env::var("CLANG").unwrap_or_else(|_| "clang".into()))
        .clang_args(["-idirafter", &format!("/usr/include/{}-linux-gnu", env::consts::ARCH)])
        .obj(&compiled)
        .build()
        .map_err(|error| format!("{error:#}"))?;

    apply(&compiled, &trimmed)?;

    // Not build_and_generate, which would compile over the result.
    SkeletonBuilder::new()
        .obj(&trimmed)
        .generate(out.join("counter.skel.rs"))
        .map_err(|error| format!("{error:#}"))
}

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
