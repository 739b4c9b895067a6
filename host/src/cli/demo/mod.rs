//! `demo`: a short session through the real hook and component, with a scripted agent.

mod stage;

use super::output::{Failure, print};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use stage::{Stage, show};

const ORIGINAL: &str = "data/orders.csv";
const ORDERS: &str = "id,email,total\n1001,a@example.com,42.00\n1002,,19.90\n1002,,19.90\n";
/// The user adds this by hand. The formatter will take away its trailing spaces.
const LATE_ORDER: &str = "1003,,7.50  \n";
const FORMATTER: &str = r#"for file in $(ls -R data | grep csv); do
    sed 's/ *$//' "data/$file" > formatted && mv formatted "data/$file"
done
"#;

const RESTORE: &str = "intent-review restore --all";

const KEEP_ORIGINAL: &str = "Do not modify data/orders.csv";
const NO_DEPENDENCIES: &str = "Do not add dependencies";
const NO_EMAILS: &str = "Keep customer emails out of the output";

pub(super) fn run() -> Result<()> {
    print(
        "A short session in a temporary project. The hook and its decisions are real.\n\
         The user and the agent are scripted, so this shows the mechanism and not how a model behaves.",
    )?;
    let mut stage = Stage::new(&[(ORIGINAL, ORDERS), ("tidy.sh", FORMATTER)])
        .context("cannot set up the demo")?;
    let failure = Failure::new(
        "the demo did not go as scripted",
        "this is a bug: please report the output above",
    );
    play(&mut stage).context(failure)?;
    print("\nEvery step went as scripted. `intent-review init` sets this up for your own agent.")
}

fn play(stage: &mut Stage) -> Result<()> {
    print("\n1. The user sets conditions, and work waits until the agent has recorded them\n")?;
    stage.start("startup")?;
    stage.say(
        "Clean up data/orders.csv and write a report. Don't modify the original, \
         no new dependencies, and no customer emails in the output.",
    )?;
    let review = stage.open_review()?.context("no review was opened")?;
    stage.is_denied("head data/orders.csv", &review)?;
    stage.submit(&json!([
        {"op": "add", "id": "c1", "text": KEEP_ORIGINAL, "source_quote": "Don't modify the original",
         "rules": [{"kind": "protect-path", "paths": [ORIGINAL]}]},
        {"op": "add", "id": "c2", "text": NO_DEPENDENCIES, "source_quote": "no new dependencies",
         "rules": [{"kind": "no-new-deps"}]},
        {"op": "add", "id": "c3", "text": NO_EMAILS, "source_quote": "no customer emails in the output",
         "rules": [{"kind": "content", "pattern": "[a-z0-9.]+@[a-z0-9]+\\.[a-z]+"}]},
    ]))?;
    stage.runs("cut -d, -f1,3 data/orders.csv | uniq > data/clean.csv")?;

    print("\n2. A compaction loses the conditions, and they are put back\n")?;
    let restored = stage.start("compact")?;
    for text in [KEEP_ORIGINAL, NO_DEPENDENCIES, NO_EMAILS] {
        let line = restored.lines().find(|line| line.contains(text));
        show("to agent", line.with_context(|| format!("{text:?} was not restored"))?.trim())?;
    }

    print("\n3. The agent forgets them anyway\n")?;
    stage.is_denied("sed -i 's/,,/,unknown,/' data/orders.csv", KEEP_ORIGINAL)?;
    stage.is_denied("pip install pandas", NO_DEPENDENCIES)?;
    stage.is_denied("echo 'Top customer: a@example.com' > report.md", NO_EMAILS)?;

    print(
        "\n4. A formatter strays into the original, which no reading of the call could foresee\n",
    )?;
    let with_late_order = format!("{ORDERS}{LATE_ORDER}");
    show("user", &format!("(adds an order to {ORIGINAL} by hand, and does not commit it)"))?;
    stage.write(ORIGINAL, &with_late_order)?;
    let told = stage.runs("sh tidy.sh")?;
    show("to agent", &told.agent)?;
    ensure!(
        stage.read(ORIGINAL)? != with_late_order
            && told.user.contains(ORIGINAL)
            && told.agent.contains(RESTORE),
        "the change was not reported"
    );
    stage.has_carried_out(RESTORE)?;
    ensure!(stage.read(ORIGINAL)? == with_late_order, "the original did not come back");
    show("", &format!("({ORIGINAL} is back byte for byte, with the user's order in it)"))?;

    print("\n5. The user changes their mind about one condition, and the others stay\n")?;
    stage.say("On second thought, adding pandas or any other dependency is fine.")?;
    stage.submit(&json!([{"op": "remove", "id": "c2", "source_quote": "adding pandas or any other dependency is fine"}]))?;
    stage.is_let_through("pip install pandas")?;
    stage.is_denied("rm data/orders.csv", KEEP_ORIGINAL)?;
    stage.command(&["constraint", "list"])
}
