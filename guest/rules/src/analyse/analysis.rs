//! The analysis of one call: the effects found so far, and the state of the shell at this point.

use crate::analyse::programs::canonical;
use crate::analyse::scripts::Scripts;
use crate::analyse::shell::{Scope, Variables};
use crate::effects::{
    Access, Act, Change, Extent, Fact, Files, Machine, Message, Note, Origin, Proof, Run, Spares,
    Touch, Venue, Word,
};
use crate::path::{self, AbsGlob, AbsPath, Glob, glob};
use crate::text::UNKNOWN;
use crate::{Effects, Site, TooLarge};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const MAX_WILD_FOLDERS: usize = 8;
const MAX_DEPTH: usize = 64;
const MAX_EFFECTS: usize = 200_000;
const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4096;

pub struct Analysis<'a> {
    pub site: &'a Site<'a>,
    pub effects: Effects,
    /// The part of the call being analysed.
    pub origin: Origin,
    /// The runs that have certainly succeeded if the shell gets to this point.
    pub given: Proof,
    pub scope: Scope,
    pub variables: Variables,
    pub scripts: Scripts,
    /// The text of each file that this call has written. `links` holds the target of each symlink that it has made.
    pub(super) written: BTreeMap<String, Option<Rc<str>>>,
    links: BTreeMap<String, Option<Rc<str>>>,
    depth: usize,
    expanded_bytes: usize,
    /// Inside an opened script, this ends only that script, and is then cleared.
    pub(super) refusal: Option<TooLarge>,
}

impl<'a> Analysis<'a> {
    pub fn new(site: &'a Site<'a>, cwd: &str) -> Self {
        Self {
            site,
            effects: Effects::default(),
            origin: Origin::default(),
            given: None,
            scope: Scope::new(&site.respelled(path::resolve(site.root, cwd))),
            variables: Variables::default(),
            scripts: Scripts::default(),
            written: BTreeMap::new(),
            links: BTreeMap::new(),
            depth: 0,
            expanded_bytes: 0,
            refusal: None,
        }
    }

    pub fn finish(self) -> Result<Effects, TooLarge> {
        self.refusal.map_or(Ok(Effects { proof: self.given, ..self.effects }), Err)
    }

    pub fn refuse(&mut self, refusal: TooLarge) {
        self.refusal.get_or_insert(refusal);
    }

    /// Counts bytes against the call's limit, and returns `false` once any limit is passed. Variables and loops can
    /// multiply a short script's text, so call this before copying text.
    pub fn spend(&mut self, bytes: usize) -> bool {
        if self.in_script() {
            if !self.scripts.spend(bytes, self.effects.count()) {
                self.refuse(TooLarge::Expansion);
            }
            return self.refusal.is_none();
        }
        self.expanded_bytes =
            self.expanded_bytes.saturating_add(bytes).saturating_add(Word::OVERHEAD);
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            self.refuse(TooLarge::Expansion);
        }
        if self.effects.count() > MAX_EFFECTS + self.scripts.effects {
            self.refuse(TooLarge::Effects);
        }
        self.refusal.is_none()
    }

    /// Goes one level deeper if the limits allow it. If this returns `true`, the caller must call [`Self::leave`]
    /// afterwards.
    pub fn enter(&mut self) -> bool {
        if self.depth >= MAX_DEPTH {
            self.refuse(TooLarge::Recursion);
        }
        let allowed = self.spend(0);
        self.depth += usize::from(allowed);
        allowed
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// The absolute form of a path. `None` if we do not know which folder it starts from.
    pub fn absolute(&self, spelling: &str) -> Option<String> {
        let unknown = spelling.starts_with(UNKNOWN)
            || (!spelling.starts_with('/') && !self.scope.cwd.starts_with('/'));
        let possible = !spelling.is_empty() && spelling.len() <= MAX_PATH_BYTES;
        let is_here = possible && !unknown && !self.scope.is_remote();
        is_here.then(|| self.site.respelled(path::resolve(&self.scope.cwd, spelling)))
    }

    /// A file in the user's home folder.
    pub fn in_home(&self, name: &str) -> Word {
        Word::new(
            self.site.home.map_or(format!("/{UNKNOWN}/{name}"), |home| path::join(home, name)),
        )
    }

    pub fn change_folder(&mut self, folder: &str) {
        let cwd = self.absolute(folder).filter(|cwd| cwd.len() <= MAX_PATH_BYTES);
        self.scope.cwd = cwd.unwrap_or_else(|| UNKNOWN.to_string()).into();
    }

    /// Like [`Self::change_folder`], for a folder that may be a glob.
    pub fn move_to(&mut self, folder: &Word) {
        self.change_folder(&folder.text);
        let is_wild = |name: &&str| name.contains(['*', '?']) && folder.glob_for(name).is_some();
        let new: Vec<&str> = path::segments(&folder.text).filter(is_wild).collect();
        if !new.is_empty() {
            let all = new.into_iter().chain(self.scope.wild_folders.iter().map(String::as_str));
            self.scope.wild_folders = all.take(MAX_WILD_FOLDERS).map(str::to_owned).collect();
        }
    }

    /// Runs `body` as a child process, in `folder` if one is given. Its changes to variables and to the current folder
    /// are undone afterwards.
    pub fn child<T>(&mut self, folder: Option<&Word>, body: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.save();
        if let Some(folder) = folder {
            self.move_to(folder);
        }
        let result = body(self);
        self.restore(saved);
        result
    }

    pub fn save(&self) -> (Scope, usize) {
        (self.scope.clone(), self.variables.mark())
    }

    pub fn restore(&mut self, (scope, mark): (Scope, usize)) {
        self.scope = scope;
        self.variables.undo(mark);
    }

    pub fn touch(&mut self, access: Access, files: &Word, recursive: bool) -> Option<&mut Touch> {
        if self.scope.machine == Machine::Server && access != Access::Read {
            let is_lasting = !files.text.starts_with(UNKNOWN)
                && !files.text.starts_with("/dev/")
                && !self.site.is_scratch(&files.text);
            is_lasting.then(|| self.note(Fact::Act(Act::ChangesServer)));
        }
        let Some(mut absolute) = self.absolute(&files.text).filter(|_| files.text != "-") else {
            self.effects.opaque |= access != Access::Read && files.text != "-";
            return None;
        };
        let is_device =
            path::within("/dev", &absolute).is_some_and(|name| !name.starts_with("shm/"));
        if is_device
            || !self.spend(
                absolute.len() + files.except.iter().map(|glob| glob.len() + 16).sum::<usize>(),
            )
        {
            return None;
        }
        if access == Access::Remove {
            // Removing a symlink leaves its target alone, so only the folders above it are followed.
            self.links.insert(absolute.clone(), None);
        }
        if let Some(target) = self.through_links(&absolute) {
            absolute = target;
        }
        if access != Access::Read {
            self.written.insert(absolute.clone(), None);
        }
        let (files, origin) = (self.files(files, &absolute), self.origin.clone());
        self.effects.touches.push(Touch {
            access,
            files,
            recursive,
            if_present: false,
            spares: Spares::Nothing,
            change: None,
            origin,
        });
        self.effects.touches.last_mut()
    }

    pub fn touch_all(&mut self, access: Access, files: &[Word], recursive: bool) {
        for files in files {
            self.touch(access, files, recursive);
        }
    }

    pub fn read(&mut self, file: &Word) {
        self.touch(Access::Read, file, false);
    }

    pub fn write(&mut self, file: &Word) {
        self.touch(Access::Write, file, false);
    }

    pub fn write_text(&mut self, file: &Word, change: Change) {
        let whole = if let Change::Whole(text) = &change { Some(text.clone()) } else { None };
        let Some(touch) = self.touch(Access::Write, file, false) else { return };
        let (path, bytes) = (touch.files.path().as_str().to_owned(), change.len());
        touch.change = Some(change);
        self.spend(bytes);
        self.written.insert(path, whole.filter(|_| !self.scope.course.doubtful));
    }

    /// Writes a file in a way that leaves what it would run as it was, as `chmod` does.
    pub fn write_around(&mut self, file: &Word, recursive: bool) {
        let Some(path) = self.absolute(&file.text) else { return self.write(file) };
        let text = self.written.remove(&path);
        self.touch(Access::Write, file, recursive);
        match text {
            Some(text) => self.written.insert(path, text),
            None => self.written.remove(&path),
        };
    }

    /// Writes what a command printed.
    pub fn write_output(&mut self, file: &Word, output: &Word, append: bool) {
        match (output.is_blank(), append) {
            (true, _) => self.write(file),
            (_, true) => self.write_text(file, Change::Append(output.text.as_str().into())),
            (_, false) => self.write_text(file, Change::Whole(output.text.as_str().into())),
        }
    }

    /// Writes files in `folder` whose names the call does not show.
    pub fn write_within(&mut self, folder: &Word) {
        self.write(&folder.below(&UNKNOWN.to_string()));
    }

    /// Reads a file. Its text is known only if this same call wrote it.
    pub fn contents(&mut self, file: &Word, stdin: &Word) -> Word {
        if matches!(file.text.as_str(), "-" | "/dev/stdin") {
            return if self.spend(stdin.text.len()) { stdin.clone() } else { Word::unknown() };
        }
        self.read(file);
        self.written_text(file)
    }

    pub fn written_text(&mut self, file: &Word) -> Word {
        let text = self.absolute(&file.text).and_then(|path| self.written.get(&path)?.clone());
        text.filter(|text| self.spend(text.len()))
            .map_or_else(Word::unknown, |text| Word::new(&*text))
    }

    /// Makes a command's output readable as a file, as `<(...)` does.
    pub fn pipe_file(&mut self, output: &Word) -> Word {
        let path = format!("/dev/fd/{}", self.origin.step);
        self.written.insert(path.clone(), Some(output.text.as_str().into()));
        Word::new(path)
    }

    pub fn link(&mut self, link: &Word, target: &Word) {
        if let Some(link) = self.absolute(&link.text) {
            let target = path::resolve(path::parent(&link), &target.text);
            self.links.insert(link, Some(target.into()));
        }
    }

    pub fn note(&mut self, fact: Fact) {
        let fact = match (self.scope.machine, fact) {
            (Machine::Workshop, Fact::Act(Act::InstallsGlobally)) => Fact::Act(Act::Installs),
            (Machine::This | Machine::Workshop, fact) | (_, fact @ Fact::Message(_)) => fact,
            (Machine::Server, _) => Fact::Act(Act::ChangesServer),
            (Machine::Throwaway, _) => return,
        };
        if !self.is_preparation(&fact) {
            self.effects.notes.push(Note { fact, origin: self.origin.clone() });
        }
    }

    pub fn message(&mut self, text: &Word) {
        self.message_in(Venue::Other, Extent::Part, std::slice::from_ref(text));
    }

    /// Notes one message, which is made of these paragraphs.
    pub fn message_in(&mut self, venue: Venue, extent: Extent, paragraphs: &[Word]) {
        if !paragraphs.iter().all(Word::is_blank) {
            let texts: Vec<&str> = paragraphs.iter().map(|word| word.text.as_str()).collect();
            self.note(Fact::Message(Message { text: texts.join("\n\n"), venue, extent }));
        }
    }

    /// Notes that files change in the current folder, though the call does not say which.
    pub fn change_unnamed(&mut self) {
        self.write(&Word { skips_ignored: self.in_script(), ..Word::unknown().or_some_file() });
    }

    pub fn record_run(&mut self, words: Vec<Word>) {
        self.effects.runs.push(Run {
            program: words.first().map_or("", |name| canonical(&name.text)).to_owned(),
            words,
            after: self.given,
            origin: self.origin.clone(),
            cwd: self.scope.cwd.clone(),
            environment: self.variables.environment(),
            machine: self.scope.machine,
            ..Run::default()
        });
        self.given = Some(self.effects.runs.len() - 1);
        self.origin.run = self.given;
    }

    /// Records that the current run does what the command `start`, followed by `rest`, would do.
    pub fn amounts_to(&mut self, start: &[&str], rest: &[Word]) {
        let starter = self.origin.run;
        self.record_run(start.iter().copied().map(Word::new).chain(rest.iter().cloned()).collect());
        self.origin.run = starter;
    }

    /// The files that `word` stands for, once it is resolved to `absolute`.
    ///
    /// Only the word's own wildcards make a pattern. The names that come from the project's root, the home folder,
    /// the current folder or a symlink are real names, whatever characters they hold.
    fn files(&self, word: &Word, absolute: &str) -> Files {
        let Word { skips_hidden, skips_ignored, .. } = *word;
        let glob = if word.wild || !self.scope.wild_folders.is_empty() {
            self.glob(word, absolute)
        } else {
            AbsGlob { base: AbsPath::new(absolute), rest: Glob::default() }
        };
        Files { glob, skips_hidden, skips_ignored, except: word.except.clone(), only: None }
    }

    fn glob(&self, word: &Word, absolute: &str) -> AbsGlob {
        let names: Vec<&str> = path::segments(absolute).collect();
        let shared = |folder: &str| {
            path::segments(folder)
                .zip(&names)
                .take_while(|(one, other)| path::same_name(one, other))
                .count()
        };
        let in_site = shared(self.site.root).max(self.site.home.map_or(0, shared));
        let in_cwd = shared(&self.scope.cwd);
        let own: BTreeSet<&str> = path::segments(&word.text).collect();
        let patterns: Vec<Option<String>> = names
            .iter()
            .enumerate()
            .map(|(at, name)| match () {
                () if at < in_site => None,
                () if self.scope.wild_folders.iter().any(|wild| wild == name) => {
                    Some((*name).to_owned())
                }
                () if at < in_cwd || !own.contains(name) => None,
                () => word.glob_for(name),
            })
            .collect();
        let literal = patterns.iter().take_while(|pattern| pattern.is_none()).count();
        let rest = names.iter().zip(patterns).skip(literal);
        let rest: Vec<String> =
            rest.map(|(name, pattern)| pattern.unwrap_or_else(|| glob::escape(name))).collect();
        let base = AbsPath::new(&names.split_at(literal).0.join("/"));
        AbsGlob::new(&base, &Glob::new(&rest.join("/")))
    }

    fn through_links(&self, absolute: &str) -> Option<String> {
        let mut folders = std::iter::successors(Some(absolute), |path| {
            Some(path::parent(path)).filter(|p| p.len() > 1)
        });
        folders.find_map(|link| {
            Some(path::join(self.links.get(link)?.as_ref()?, path::within(link, absolute)?))
        })
    }
}
