//! A policy that misbehaves in the way that its config names, or gives the ruling that it names.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "the generated bindings need it")]

use exports::intent_review::policy::judge::{Guest, Level, Request, Ruling};
use std::hint::black_box;

wit_bindgen::generate!({ path: "../../../wit/policy" });

fn descend(depth: u64) -> u64 {
    if black_box(true) { black_box(descend(depth + 1)) + 1 } else { depth }
}

struct Unruly;

impl Guest for Unruly {
    fn decide(request: Request) -> Ruling {
        let rule = |level, reason: &str| Ruling { level, reason: reason.into() };
        match request.config.split('"').nth(3).unwrap_or_default() {
            "trap" => std::process::abort(),
            "spin" => while black_box(true) {},
            "allocate" => loop {
                black_box(Vec::<u8>::with_capacity(16 << 20).leak());
            },
            // One instruction that does a great deal of work.
            "fill" => {
                let mut block = vec![0; 64 << 20];
                loop {
                    black_box(&mut block).fill(1_u8);
                }
            }
            "recurse" => drop(black_box(descend(0))),
            "shout" => return rule(Level::Deny, &"!".repeat(10 << 20)),
            "echo" => return rule(Level::Deny, &format!("{request:?}")),
            "warn" => return rule(Level::Warn, "mind the step"),
            "ask" => return rule(Level::Ask, "mind the step"),
            _ => {}
        }
        rule(Level::Pass, "")
    }
}

export!(Unruly);
