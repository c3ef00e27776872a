//! Loads the embedded program, and prints its size. It attaches nothing.

use std::mem::MaybeUninit;

use libbpf_rs::skel::{OpenSkel, SkelBuilder};

mod counter {
    include!(concat!(env!("OUT_DIR"), "/counter.skel.rs"));
}

fn main() -> libbpf_rs::Result<()> {
    let mut storage = MaybeUninit::uninit();
    let opened = counter::CounterSkelBuilder::default().open(&mut storage)?;
    let slots = opened.progs.count.insn_cnt();
    opened.load()?;
    println!("loaded {slots} slots");
    Ok(())
}
