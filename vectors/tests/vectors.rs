//! Runs the checker. A process chooses its tier once, so each tier gets a process.

use std::io::Write;
use std::process::Command;

use rcc_core::simd::Tier;

fn run(mode: &str, tier: Tier) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rcc-vectors"));
    let output = command.arg(mode).env("RCC_SIMD", tier.name()).output();
    let output = output.unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {complaint}", tier.name());
    // Unlike `print!`, this shows even when the test passes.
    std::io::stdout().write_all(&output.stdout).unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_tier_and_thread_count_agrees_with_the_vectors() {
    for tier in Tier::available() {
        let last = format!("tier {}, threads 7", tier.name());
        assert!(run("check", tier).contains(&last));
    }
}

#[test]
fn every_flip_and_truncation_of_a_checked_vector_is_refused() {
    assert!(run("damage", Tier::best()).contains("refused"));
}

#[test]
fn every_vector_can_be_fed_in_pieces() {
    assert!(run("feed", Tier::best()).contains("fed"));
}
