//! Holds each catalogue against the messages in the source.
#![allow(clippy::unwrap_used, reason = "a test")]

use intent_review_words::Language;
use polib::message::MessageView;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const SOURCES: [&str; 4] = ["guest/src", "guest/rules/src", "host/src", "words/src"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    context: Option<String>,
    english: String,
    plural: Option<String>,
}

impl Key {
    fn of(message: &dyn MessageView) -> Self {
        Self {
            context: message.msgctxt().map(String::from),
            english: message.msgid().into(),
            plural: message.msgid_plural().ok().map(String::from),
        }
    }

    /// The entry as it would be written in a catalogue.
    fn entry(&self) -> String {
        let Self { context, english, plural } = self;
        let context = context.as_ref().map(|it| format!("msgctxt {it:?}\n")).unwrap_or_default();
        match plural {
            None => format!("\n{context}msgid {english:?}\nmsgstr \"\"\n"),
            Some(many) => format!("\nmsgid {english:?}\nmsgid_plural {many:?}\nmsgstr[0] \"\"\n"),
        }
    }
}

#[derive(Default)]
struct Source {
    messages: BTreeSet<Key>,
    /// The contexts that `table!` reads. One whose messages have no `mark!`, such as the help, is
    /// tested beside the code that reads it.
    tables: BTreeSet<String>,
}

impl Source {
    fn read() -> Self {
        let mut source = Self::default();
        for entry in SOURCES.iter().flat_map(|folder| walkdir::WalkDir::new(root().join(folder))) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                source.scan(fs::read_to_string(path).unwrap().parse().unwrap());
            }
        }
        source
    }

    fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for call in tokens.windows(3) {
            if let [TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(input)] = call
                && bang.as_char() == '!'
            {
                self.add(&name.to_string(), input.stream());
            }
        }
        for token in tokens {
            if let TokenTree::Group(group) = token {
                self.scan(group.stream());
            }
        }
    }

    fn add(&mut self, name: &str, input: TokenStream) {
        let string = |token: &TokenTree| {
            Some(syn::parse2::<syn::LitStr>(token.clone().into()).ok()?.value())
        };
        let tokens: Vec<TokenTree> =
            input.into_iter().skip_while(|it| string(it).is_none()).collect();
        let mut strings = tokens.iter().filter_map(string);
        let Some(first) = strings.next() else { return };
        let has_context = tokens.get(1).is_some_and(|token| token.to_string() == "=");
        let key = match name {
            "tr" | "say" | "phrase" | "mark" if has_context => {
                Key { context: Some(first), english: strings.next().unwrap(), plural: None }
            }
            "tr" | "say" | "phrase" => Key { context: None, english: first, plural: None },
            "count" => {
                let plural = format!("{{n}} {}", strings.next().unwrap_or(format!("{first}s")));
                Key { context: None, english: format!("{{n}} {first}"), plural: Some(plural) }
            }
            "table" => {
                self.tables.insert(first);
                return;
            }
            _ => return,
        };
        self.messages.insert(key);
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn catalogues() -> Vec<(String, polib::catalog::Catalog)> {
    let read = |language: Language| {
        let name = format!("locales/{}.po", language.tag());
        let catalogue = polib::po_file::parse(&root().join(&name)).unwrap();
        (name, catalogue)
    };
    let all: Vec<_> = Language::all().skip(1).map(read).collect();
    assert!(!all.is_empty());
    all
}

#[test]
fn each_catalogue_has_every_message_and_no_other() {
    let Source { messages, mut tables } = Source::read();
    tables.retain(|table| !messages.iter().any(|key| key.context.as_ref() == Some(table)));
    for (name, catalogue) in catalogues() {
        let translated = catalogue.messages().filter(|it| it.is_translated() && !it.is_fuzzy());
        let mut held: BTreeSet<Key> = translated.map(Key::of).collect();
        held.retain(|key| !key.context.as_ref().is_some_and(|context| tables.contains(context)));
        let missing: String = messages.difference(&held).map(Key::entry).collect();
        assert!(missing.is_empty(), "translate these, and add them to {name}:\n{missing}");
        let unused: String = held.difference(&messages).map(Key::entry).collect();
        assert!(unused.is_empty(), "nothing uses these, so take them out of {name}:\n{unused}");
    }
}

/// The named placeholders, and the commands in backticks. The compiler checks the unnamed ones.
fn fixed_parts(text: &str) -> BTreeSet<&str> {
    let inside = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let names = inside.filter(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()));
    let commands = text.split('`').skip(1).step_by(2).filter(|code| !code.contains('{'));
    names.chain(commands).collect()
}

#[test]
fn a_translation_keeps_the_placeholders_and_the_commands() {
    let mut wrong = Vec::new();
    for (name, catalogue) in catalogues() {
        for message in catalogue.messages() {
            let forms = message.msgstr_plural().into_iter().flatten().map(String::as_str);
            let differs = |form: &&str| fixed_parts(form) != fixed_parts(message.msgid());
            let forms = forms.chain(message.msgstr()).filter(differs);
            wrong.extend(forms.map(|form| format!("{name}: {}\n  {form}", message.msgid())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
