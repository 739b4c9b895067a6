//! What a host keeps and finds outside `.intent-review/`: the shelves, and the instruction files.

use intent_review_guest::wit::types::Fact;
use intent_review_tree::{
    FileRef, FindInstructions, Held, InstructionFile, Instructions, MainCheckout, Question,
    ReadInstructions, Reread, Shelf, Shelve, Shelved, Shelves, Stamp,
};
use std::cell::RefCell;

/// Several hosts may share one, as the worktrees of a repository do.
#[derive(Default)]
pub struct Outside {
    pub shelved: RefCell<Shelved>,
    pub found: RefCell<Instructions>,
    /// This runs once, just before the next write to a shelf.
    pub rival: RefCell<Option<Box<dyn FnOnce()>>>,
}

impl Outside {
    pub fn with_shelves() -> Self {
        let [repository, user, global] = [(); 3].map(|()| Held::Nothing);
        let global_path = "~/.config/intent-review/config.toml".into();
        let shelved = Shelved { repository, user, global, global_path, main: None };
        Self { shelved: shelved.into(), ..Self::default() }
    }

    /// Writes an instruction file, with a block for each line that is not indented.
    pub fn write(&self, name: &str, text: &str) {
        self.write_as(name, text, InstructionFile::default());
    }

    pub fn write_as(&self, name: &str, text: &str, like: InstructionFile) {
        let blocks = text.replace("\n ", "\0 ");
        let blocks = blocks.lines().map(|block| block.replace('\0', "\n")).collect();
        self.delete(name);
        let at = FileRef { name: name.into(), checkout: None };
        self.found.borrow_mut().files.push(InstructionFile { at, blocks, ..like });
    }

    pub fn delete(&self, name: &str) {
        self.found.borrow_mut().files.retain(|file| file.at.name != name);
    }

    pub fn answer(&self, name: &str, json: &str, main: Option<MainCheckout>) -> Option<Fact> {
        let shelved = || Shelved { main: main.clone(), ..self.shelved.borrow().clone() };
        Some(match name {
            Shelves::NAME => reply(json, |_: Shelves| shelved()),
            Shelve::NAME => reply(json, |shelve| self.shelve(shelve)),
            Stamp::NAME => reply(json, |Stamp { files }| match files.is_empty() {
                true => serde_json::to_string(&shelved()).unwrap(),
                false => format!("{:?}", self.read(&files, false)),
            }),
            FindInstructions::NAME => {
                reply(json, |_: FindInstructions| self.found.borrow().clone())
            }
            ReadInstructions::NAME => reply(json, |ReadInstructions { files, harness }| {
                self.read(&files, harness.as_deref() == Some("reads-them"))
            }),
            _ => return None,
        })
    }

    fn read(&self, files: &[FileRef], is_loaded: bool) -> Vec<Reread> {
        let found = self.found.borrow();
        let read = |at: &FileRef| {
            let unread = found.left_out.iter().find(|file| file.name == at.name);
            match found.files.iter().find(|file| file.at == *at) {
                Some(file) => Reread::Text { blocks: file.blocks.clone(), is_loaded },
                None => unread.map_or(Reread::Gone, |file| Reread::Unread(file.cause.clone())),
            }
        };
        files.iter().map(read).collect()
    }

    fn shelve(&self, Shelve { shelf, expected, text }: Shelve) -> bool {
        if let Some(rival) = self.rival.take() {
            rival();
        }
        let mut shelved = self.shelved.borrow_mut();
        let held = match shelf {
            Shelf::Repository => &mut shelved.repository,
            Shelf::User => &mut shelved.user,
            Shelf::Global => &mut shelved.global,
        };
        let is_as_read = *held == expected.map_or(Held::Nothing, Held::Text);
        if is_as_read {
            *held = Held::Text(text);
        }
        is_as_read
    }
}

fn reply<Q: Question>(json: &str, answer: impl FnOnce(Q) -> Q::Answer) -> Fact {
    Fact::Text(serde_json::to_string(&answer(serde_json::from_str(json).unwrap())).unwrap())
}
