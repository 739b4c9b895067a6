//! Splits a Markdown file into blocks, and finds its imports.

use super::front_matter;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use std::collections::BTreeSet;
use std::ops::Range;

/// Each one is looked for on disk, so a file's further `@` words are passed over.
const MOST_IMPORTS: usize = 500;

pub(super) struct Document {
    pub blocks: Vec<String>,
    /// The globs under `paths` in its front matter.
    pub paths: Vec<String>,
    pub imports: BTreeSet<Import>,
}

/// A word that follows an `@`. It may well name no file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Import {
    pub word: String,
    /// It stands between spaces in ordinary text, where the harnesses agree on how to read it.
    pub is_plain: bool,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let (matter, body) = front_matter::split(&text);
        let html = html_blocks(body);
        let opened = opened(body, &html);
        let mut outline = Outline { text: body, html: &html, ..Outline::default() };
        outline.dropped.extend(html.iter().flat_map(|block| comments(body, block.clone())));
        TextMergeWithOffset::new(events(&opened)).for_each(|(event, at)| outline.note(&event, at));
        Self {
            paths: front_matter::paths(matter),
            blocks: outline.blocks(),
            imports: outline.imports,
        }
    }
}

fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
}

fn html_blocks(text: &str) -> Vec<Range<usize>> {
    events(text)
        .filter(|(event, _)| *event == Event::Start(Tag::HtmlBlock))
        .map(|(_, at)| at)
        .collect()
}

/// Markdown ends at a tag such as `<important>`, but people go on writing it there. This gives the
/// text with those tags disguised and every offset as it was. A tag alone on its line becomes a heading.
fn opened(text: &str, html: &[Range<usize>]) -> String {
    let mut opened = text.to_owned();
    for block in html.iter().filter(|block| !text[block.start..].trim_start().starts_with("<!--")) {
        let mut start = block.start;
        for line in text[block.clone()].split_inclusive('\n') {
            let (tag, at) = (line.trim(), start + line.len() - line.trim_start().len());
            if tag.starts_with('<') && !tag.starts_with("<!--") {
                let is_alone = tag.find('>') == Some(tag.len() - 1) && tag.is_char_boundary(2);
                let disguise = if is_alone { "# " } else { "x" };
                opened.replace_range(at..at + disguise.len(), disguise);
            }
            start += line.len();
        }
    }
    opened
}

/// The comments in a piece of HTML. One that is never closed counts as text.
fn comments(text: &str, mut within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = within.start + text.get(within.clone())?.find("<!--")?;
        within.start = start + text[start..within.end].find("-->")? + "-->".len();
        Some(start..within.start)
    })
}

#[derive(Default)]
struct Outline<'a> {
    text: &'a str,
    html: &'a [Range<usize>],
    /// Where each line starts that begins a block.
    cuts: BTreeSet<usize>,
    dropped: Vec<Range<usize>>,
    imports: BTreeSet<Import>,
    is_after_block: bool,
    is_in_code: bool,
}

impl Outline<'_> {
    fn note(&mut self, event: &Event, at: Range<usize>) {
        if let Event::End(tag) = event {
            self.is_after_block |= is_block(*tag);
            self.is_in_code = false;
            return;
        }
        // The text that follows a nested block in a tight list item has no tag of its own.
        let starts_block = std::mem::take(&mut self.is_after_block)
            || matches!(event, Event::Start(tag) if is_block(tag.to_end()));
        if starts_block || *event == Event::Rule {
            let first = self.text.len() - self.text[at.start..].trim_start().len();
            self.cuts.insert(self.text[..first].rfind('\n').map_or(0, |end| end + 1));
        }
        match event {
            Event::Start(Tag::CodeBlock(_)) => self.is_in_code = true,
            // The parser also takes single tildes, as in `~/a~`, for a strike.
            Event::Start(Tag::Strikethrough) if self.text[at.clone()].starts_with("~~") => {
                self.dropped.push(at);
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                self.dropped.extend(comments(self.text, at));
            }
            Event::Rule => {
                self.dropped.push(at);
                self.is_after_block = true;
            }
            Event::Text(text) if !self.is_in_code && text.contains('@') => {
                self.note_imports(text, at)
            }
            _ => {}
        }
    }

    fn note_imports(&mut self, text: &str, at: Range<usize>) {
        let holds = |range: &Range<usize>| range.contains(&at.start);
        if self.dropped.iter().any(holds) {
            return;
        }
        // The characters beside the text show whether a word touches markup.
        let before = self.text[..at.start].chars().next_back().map_or(0, char::len_utf8);
        let after = self.text[at.end..].chars().next().map_or(0, char::len_utf8);
        let written: BTreeSet<_> =
            self.text[at.start - before..at.end + after].split_whitespace().collect();
        let is_in_html = self.html.iter().any(holds);
        // A backslash keeps a space in a path. No path holds a NUL, so one stands in for it.
        let text = text.replace("\\ ", "\0");
        for whole in text.split_whitespace().filter(|word| word.starts_with('@')) {
            let word = whole[1..].split('#').next().unwrap_or_default();
            // Claude Code reads "See @docs/style.md." as people do.
            let word =
                word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']']).replace('\0', " ");
            let is_plain = !is_in_html && written.contains(whole) && word == whole[1..];
            if self.imports.len() < MOST_IMPORTS {
                self.imports.insert(Import { word, is_plain });
            }
        }
    }

    fn blocks(&self) -> Vec<String> {
        let mut is_dropped = vec![false; self.text.len()];
        self.dropped.iter().for_each(|range| is_dropped[range.clone()].fill(true));
        let cuts: Vec<_> =
            [0].into_iter().chain(self.cuts.iter().copied()).chain([self.text.len()]).collect();
        let block = |(&start, &end): (&usize, &usize)| {
            let source = &self.text[start..end];
            let kept = source.char_indices().filter(|(at, _)| !is_dropped[start + at]);
            let kept: String = kept.map(|(_, c)| c).collect();
            // An item that is wholly struck out leaves only its marker.
            let is_remnant = kept.len() < source.len() && !kept.contains(char::is_alphabetic);
            Some(without_blank_ends(&kept)).filter(|block| !is_remnant && !block.is_empty())
        };
        cuts.iter().zip(&cuts[1..]).filter_map(block).collect()
    }
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::{CodeBlock, Heading, HtmlBlock, Item, Paragraph, TableHead, TableRow};
    matches!(tag, Paragraph | Heading(_) | Item | CodeBlock | HtmlBlock | TableHead | TableRow)
}

/// Editors add and remove spaces at the ends of lines, which must not change a block.
fn without_blank_ends(block: &str) -> String {
    let is_blank = |line: &&str| line.chars().all(|c| c.is_whitespace() || c == '>');
    let mut lines: Vec<_> = block.lines().map(str::trim_end).skip_while(is_blank).collect();
    while lines.pop_if(|line| is_blank(line)).is_some() {}
    lines.join("\n")
}
