//! `demo`: a short session through the real hook and component, with a scripted agent.

mod stage;
mod transcript;

use super::output::{Failure, print};
use anyhow::{Context, Result, ensure};
use intent_review_words::{phrase, tr};
use serde_json::json;
use stage::Stage;
use transcript::{Who, show, show_for_model};

const ORIGINAL: &str = "data/orders.csv";
const ORDERS: &str = "id,email,total\n1001,a@example.com,42.00\n1002,,19.90\n1002,,19.90\n";
/// The user adds this by hand. The formatter will take away its trailing spaces.
const LATE_ORDER: &str = "1003,,7.50  \n";
const FORMATTER: &str = r#"for file in $(ls -R data | grep csv); do
    sed 's/ *$//' "data/$file" > formatted && mv formatted "data/$file"
done
"#;

const RESTORE: &str = "intent-review restore --all";

pub(super) fn run() -> Result<()> {
    print(phrase!(
        "A short session in a temporary project. The hook and its decisions are real.\n\
         The user and the agent are scripted, so this shows the mechanism and not how a model behaves."
    ))?;
    if !transcript::quotes_model_text() {
        print(phrase!(
            "The agent is always addressed in English. What it is told is only summed up here."
        ))?;
    }
    let mut stage = Stage::new(&[(ORIGINAL, ORDERS), ("tidy.sh", FORMATTER)])
        .context(phrase!("cannot set up the demo"))?;
    let failure = Failure::new(
        phrase!("the demo did not go as scripted"),
        phrase!("this is a bug: please report the output above"),
    );
    play(&mut stage).context(failure)?;
    print(phrase!(
        "\nEvery step went as scripted. `intent-review init` sets this up for your own agent."
    ))
}

fn play(stage: &mut Stage) -> Result<()> {
    let keep_original = phrase!("Do not modify data/orders.csv");
    let no_dependencies = phrase!("Do not add dependencies");
    let no_emails = phrase!("Keep customer emails out of the output");
    let quotes = [
        phrase!("Don't modify the original"),
        phrase!("no new dependencies"),
        phrase!("no customer emails in the output"),
    ];

    print(phrase!(
        "\n1. The user sets conditions, and work waits until the agent has recorded them\n"
    ))?;
    stage.start("startup")?;
    stage.say(&tr!(
        "Clean up data/orders.csv and write a report. {}, {}, and {}.",
        quotes[0],
        quotes[1],
        quotes[2]
    ))?;
    let review = stage.open_review()?.context("no review was opened")?;
    stage.is_gated("head data/orders.csv", &review)?;
    stage.submit(&json!([
        {"op": "add", "id": "c1", "text": keep_original, "source_quote": quotes[0],
         "rules": [{"kind": "protect-path", "paths": [ORIGINAL]}]},
        {"op": "add", "id": "c2", "text": no_dependencies, "source_quote": quotes[1],
         "rules": [{"kind": "no-new-deps"}]},
        {"op": "add", "id": "c3", "text": no_emails, "source_quote": quotes[2],
         "rules": [{"kind": "content", "pattern": "[a-z0-9.]+@[a-z0-9]+\\.[a-z]+"}]},
    ]))?;
    stage.runs("cut -d, -f1,3 data/orders.csv | uniq > data/clean.csv")?;

    print(phrase!("\n2. A compaction loses the conditions, and they are put back\n"))?;
    let restored = stage.start("compact")?;
    for text in [keep_original, no_dependencies, no_emails] {
        let line = restored.lines().find(|line| line.contains(text));
        let line = line.with_context(|| format!("{text:?} was not restored"))?;
        show_for_model(Who::ToAgent, line.trim(), text)?;
    }

    print(phrase!("\n3. The agent forgets them anyway\n"))?;
    stage.is_denied("sed -i 's/,,/,unknown,/' data/orders.csv", keep_original)?;
    stage.is_denied("pip install pandas", no_dependencies)?;
    stage.is_denied("echo 'Top customer: a@example.com' > report.md", no_emails)?;

    print(phrase!(
        "\n4. A formatter strays into the original, which no reading of the call could foresee\n"
    ))?;
    let with_late_order = format!("{ORDERS}{LATE_ORDER}");
    show(Who::User, &tr!("(adds an order to {ORIGINAL} by hand, and does not commit it)"))?;
    stage.write(ORIGINAL, &with_late_order)?;
    let told = stage.runs("sh tidy.sh")?;
    show_for_model(
        Who::ToAgent,
        &told.agent,
        &tr!("(which constraint was broken, and that `{RESTORE}` undoes it)"),
    )?;
    ensure!(
        stage.read(ORIGINAL)? != with_late_order
            && told.user.contains(ORIGINAL)
            && told.agent.contains(RESTORE),
        "the change was not reported"
    );
    stage.has_carried_out(RESTORE)?;
    ensure!(stage.read(ORIGINAL)? == with_late_order, "the original did not come back");
    show(Who::Nobody, &tr!("({ORIGINAL} is back byte for byte, with the user's order in it)"))?;

    print(phrase!("\n5. The user changes their mind about one condition, and the others stay\n"))?;
    let quote = phrase!("adding pandas or any other dependency is fine");
    stage.say(&tr!("On second thought, {quote}."))?;
    stage.submit(&json!([{"op": "remove", "id": "c2", "source_quote": quote}]))?;
    stage.is_let_through("pip install pandas")?;
    stage.is_denied("rm data/orders.csv", keep_original)?;
    stage.command(&["constraint", "list"])
}
