//! Implements the first release's world, but takes each message as an order such as `read ../x`, and
//! reports the outcome as the verdict's context: `done`, with any text read, or `refused`.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "the generated bindings need it")]

use exports::intent_review::core::{commands, hooks, types::Situation};
use std::hint::black_box;
use wasi::filesystem::preopens::get_directories;
use wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags};

wit_bindgen::generate!({
    path: "../../../host/tests/released/0.1.0/wit",
    world: "review",
    generate_all,
});

fn obey(order: &str) -> Result<String, ErrorCode> {
    let folders = get_directories();
    let (root, _) = folders.first().ok_or(ErrorCode::NoEntry)?;
    let open =
        |path, how, mode| Descriptor::open_at(root, PathFlags::SYMLINK_FOLLOW, path, how, mode);
    let mut text = String::new();
    match order.split(' ').collect::<Vec<_>>()[..] {
        ["preopens"] => text = folders.len().to_string(),
        ["read", path] => {
            let (bytes, _) = open(path, OpenFlags::empty(), DescriptorFlags::READ)?.read(100, 0)?;
            text = String::from_utf8_lossy(&bytes).into();
        }
        ["write", path] => {
            drop(open(path, OpenFlags::CREATE, DescriptorFlags::WRITE)?.write(b"written", 0)?)
        }
        ["list", path] => {
            drop(open(path, OpenFlags::DIRECTORY, DescriptorFlags::READ)?.read_directory()?)
        }
        ["mkdir", path] => root.create_directory_at(path)?,
        ["rmdir", path] => root.remove_directory_at(path)?,
        ["unlink", path] => root.unlink_file_at(path)?,
        ["link", from, to] => root.link_at(PathFlags::empty(), from, root, to)?,
        ["rename", from, to] => root.rename_at(from, root, to)?,
        ["spin"] => while black_box(true) {},
        // Reserves without touching, so a host with no limit gives 4 GiB of address space and no more.
        ["allocate"] => {
            while std::arch::wasm32::memory_grow(0, 256) != usize::MAX {}
            text = (std::arch::wasm32::memory_size(0) / 16).to_string();
        }
        _ => text = "nothing: no such order".into(),
    }
    Ok(text)
}

struct Probe;

impl hooks::Guest for Probe {
    fn decide(_: Situation, event: hooks::Event) -> hooks::Progress {
        let hooks::EventKind::Message(message) = event.kind else { std::process::abort() };
        let context = Some(match obey(&message.text) {
            Ok(text) => format!("done {text}"),
            Err(code) => format!("refused {}", code.name()),
        });
        hooks::Progress::Decided(hooks::Verdict {
            decision: hooks::Decision::Pass,
            context,
            notice: None,
            alert: None,
        })
    }

    fn idle(_: String, _: u64) -> hooks::IdleState {
        hooks::IdleState::Over
    }
}

impl commands::Guest for Probe {
    fn run(_: Situation, _: Option<String>, _: commands::Command) -> commands::Progress {
        std::process::abort()
    }
}

export!(Probe);
