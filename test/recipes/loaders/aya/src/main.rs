//! Loads an object with Aya. See ../../../support/loaders.ts for what it prints.

use std::error::Error;
use std::{env, io};

use aya::maps::Map;
use aya::programs::Program;
use aya::{Btf, Ebpf};

fn load(program: &mut Program) -> Result<(), Box<dyn Error>> {
    match program {
        Program::Xdp(program) => program.load()?,
        Program::RawTracePoint(program) => program.load()?,
        // Aya does not read the tracepoint from the section's name. This is that of examples/tracer.bpf.c.
        Program::BtfTracePoint(program) => program.load("sched_process_exec", &Btf::from_sys_fs()?)?,
        other => return Err(format!("unexpected program type {:?}", other.prog_type()).into()),
    }
    Ok(())
}

fn id_of(map: &Map) -> Result<u32, Box<dyn Error>> {
    match map {
        Map::Array(data)
        | Map::HashMap(data)
        | Map::LpmTrie(data)
        | Map::LruHashMap(data)
        | Map::PerCpuArray(data)
        | Map::ProgramArray(data)
        | Map::RingBuf(data) => Ok(data.info()?.id()),
        other => Err(format!("unexpected map {other:?}").into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut object = Ebpf::load_file(env::args().nth(1).ok_or("no object is named")?)?;
    for (name, program) in object.programs_mut() {
        load(program)?;
        println!("program {name} {}", program.info()?.id());
    }
    for (name, map) in object.maps() {
        println!("map {name} {}", id_of(map)?);
    }
    println!("loaded");
    io::read_to_string(io::stdin())?;
    Ok(())
}
