//! The `intent-review` program.

fn main() -> std::process::ExitCode {
    intent_review::main()
}
