//! The library functions whose effects are known.

use super::{Items, Kind, Reader, Value};
use crate::analyse::programs::destination;
use crate::effects::Access::{self, MakeFolder, Read, Remove, Write};
use crate::effects::{Change, Word};
use crate::path;
use crate::text::UNKNOWN;

#[derive(Clone, Copy)]
enum Does {
    /// Reads, writes or removes the path that is its first argument.
    Touch(Access),
    /// Writes its second argument to the first.
    Put,
    Append,
    /// Writes to the path that is its second argument.
    SaveAs,
    Open,
    Copy,
    Move,
    Run,
    Join,
    Glob,
    ChangeFolder,
}

/// The modules of Node's file functions, and of Python's. `.` is a call with no module.
const NODE: &[&str] = &[".", "fs", "fsp", "fse", "promises", "Deno"];
const PYTHON: &[&str] = &[".", "os", "shutil"];

/// Each row holds the modules that a function may belong to (`*` for any), its names, and what it does.
const FUNCTIONS: &[(&[&str], &[&str], Does)] = &[
    (
        &[
            ".", "io", "codecs", "gzip", "bz2", "lzma", "tarfile", "zipfile", "fs", "promises",
            "File",
        ],
        &["open", "openSync", "fopen", "ZipFile"],
        Does::Open,
    ),
    (
        &["*"],
        &[
            "writeFileSync", "writeFile", "outputFileSync", "writeTextFile", "writeTextFileSync",
            "file_put_contents",
        ],
        Does::Put,
    ),
    (&["File", "IO", "Bun"], &["write"], Does::Put),
    (&["*"], &["appendFileSync", "appendFile"], Does::Append),
    (
        &["*"],
        &[
            "readFileSync", "readFile", "createReadStream", "readTextFile", "readTextFileSync",
            "file_get_contents",
        ],
        Does::Touch(Read),
    ),
    (&["File", "IO", "Bun"], &["read", "readlines", "foreach", "file"], Does::Touch(Read)),
    (
        &["*"],
        &[
            "read_csv", "read_table", "read_json", "read_excel", "read_parquet", "read_pickle",
            "scan_csv", "loadtxt", "genfromtxt",
        ],
        Does::Touch(Read),
    ),
    (
        &["*"],
        &["load_workbook", "load_dotenv", "dotenv_values", "load_file", "readLines"],
        Does::Touch(Read),
    ),
    (&["read"], &["csv", "table"], Does::Touch(Read)),
    (
        &["*"],
        &[
            "to_csv", "to_json", "to_excel", "to_parquet", "to_pickle", "to_feather", "write_csv",
            "write_json", "write_parquet",
        ],
        Does::Touch(Write),
    ),
    (
        &["*"],
        &["savefig", "savetxt", "save", "createWriteStream", "truncateSync", "chmodSync"],
        Does::Touch(Write),
    ),
    (&["os", "fs", "promises"], &["truncate", "chmod", "chown"], Does::Touch(Write)),
    (&["write"], &["csv", "table"], Does::SaveAs),
    (&["*"], &["urlretrieve"], Does::SaveAs),
    (PYTHON, &["remove", "unlink", "rmtree", "rmdir", "removedirs"], Does::Touch(Remove)),
    (NODE, &["rm", "rmdir", "unlink", "remove"], Does::Touch(Remove)),
    (&["*"], &["rmSync", "rmdirSync", "unlinkSync", "removeSync"], Does::Touch(Remove)),
    (
        &["File", "FileUtils"],
        &["delete", "unlink", "rm", "rm_f", "rm_r", "rm_rf"],
        Does::Touch(Remove),
    ),
    (
        &["os", "fs", "fsp", "promises", "Dir", "FileUtils"],
        &["mkdir", "makedirs", "mkdir_p"],
        Does::Touch(MakeFolder),
    ),
    (&["*"], &["mkdirSync"], Does::Touch(MakeFolder)),
    (
        &[".", "shutil", "fs", "fsp", "fse", "promises", "FileUtils"],
        &["copy", "copy2", "copyfile", "copytree", "cp", "cp_r"],
        Does::Copy,
    ),
    (&["*"], &["copyFileSync", "copyFile", "cpSync"], Does::Copy),
    (
        &[".", "os", "shutil", "fs", "fsp", "fse", "promises", "File", "FileUtils"],
        &["move", "rename", "mv"],
        Does::Move,
    ),
    (&["os"], &["replace"], Does::Move),
    (&["*"], &["renameSync"], Does::Move),
    (
        &[".", "os", "subprocess"],
        &["system", "popen", "Popen", "check_call", "check_output", "getoutput", "shell_exec"],
        Does::Run,
    ),
    (&["subprocess"], &["run", "call"], Does::Run),
    (&["child_process", "cp"], &["exec", "spawn", "execFile"], Does::Run),
    (&["*"], &["execSync", "spawnSync", "execFileSync"], Does::Run),
    (
        &["path", "File"],
        &["join", "resolve", "abspath", "realpath", "normpath", "normalize"],
        Does::Join,
    ),
    (&[".", "pathlib"], &["Path", "PurePath", "PosixPath"], Does::Join),
    (&[".", "glob", "fs", "Dir"], &["glob", "iglob", "globSync"], Does::Glob),
    (&["os", "process", "Dir"], &["chdir"], Does::ChangeFolder),
];

/// The keywords under which a function may take its path.
const PATH_KEYWORDS: &[&str] = &[
    "file", "path", "src", "path_or_buf", "filepath_or_buffer", "filename", "fname", "dotenv_path",
    "args",
];

/// An argument, by keyword or else by position.
fn argument<'i, 'c>(items: &'i Items<'c>, at: usize, keywords: &[&str]) -> Option<&'i Value<'c>> {
    let by_keyword = items.iter().find(|(keyword, _)| keywords.contains(keyword));
    by_keyword.or(items.get(at).filter(|(keyword, _)| keyword.is_empty())).map(|(_, value)| value)
}

impl<'c> Reader<'_, '_, 'c> {
    pub(super) fn call(
        &mut self,
        receiver: &Value<'c>,
        name: &str,
        items: &Items<'c>,
    ) -> Value<'c> {
        let unknown = Value::default();
        let first = argument(items, 0, PATH_KEYWORDS).unwrap_or(&unknown);
        let second = argument(items, 1, &["dst", "mode"]).unwrap_or(&unknown);
        if !self
            .analysis
            .spend((receiver.size() + first.size() + second.size()) * first.words.len().max(1))
        {
            return unknown;
        }
        let owner =
            if receiver.name.is_empty() && receiver.words.is_empty() { "." } else { receiver.name };
        match (receiver.kind, name) {
            _ if owner == "." && self.call_own(name, items) => {
                return Value { name: "_", ..unknown };
            }
            (Kind::Path, _) => return self.path_method(receiver, name, items),
            (Kind::OpenFile, "write" | "writelines" | "writerow" | "end" | "puts") => {
                self.put(receiver, first, true)
            }
            (_, "print") if items.iter().any(|(keyword, _)| *keyword == "file") => {
                self.put(first, items.first().map_or(&unknown, |(_, text)| text), true);
            }
            (_, "require" | "import" | "__import__") => {
                let module = first.text().text;
                if module.ends_with(".json") {
                    self.analysis.read(&first.text());
                }
                let known =
                    ["fs", "promises", "path", "child_process", "os", "shutil", "subprocess"];
                return Value {
                    name: known.into_iter().find(|known| module.ends_with(known)).unwrap_or("_"),
                    ..unknown
                };
            }
            (_, "str" | "String" | "sorted" | "list" | "writer" | "DictWriter") => {
                return first.clone();
            }
            (Kind::Text, "split") if items.is_empty() => {
                return Value::new(Kind::List, receiver.text().words());
            }
            (_, "input" | "FileInput") if owner == "fileinput" => {
                let in_place = items
                    .iter()
                    .any(|(keyword, value)| *keyword == "inplace" && value.name == "True");
                self.analysis.touch_all(if in_place { Write } else { Read }, &first.words, false);
            }
            (_, "getcwd" | "cwd") => {
                return Value::new(
                    if owner == "Path" { Kind::Path } else { Kind::Text },
                    vec![Word::new(".")],
                );
            }
            (_, "home" | "homedir") if matches!(owner, "Path" | "os" | "Dir") => {
                let kind = if owner == "Path" { Kind::Path } else { Kind::Text };
                return Value::new(kind, vec![self.with_home(&Word::new("~"))]);
            }
            (_, "getenv" | "get")
                if matches!(owner, "os" | "environ") && first.text().text == "HOME" =>
            {
                return Value::new(Kind::Text, vec![self.with_home(&Word::new("~"))]);
            }
            (_, "expanduser" | "expand_path") => {
                let paths = first.words.iter().map(|path| self.with_home(path));
                return Value::new(Kind::Text, paths.collect());
            }
            // Even if the original text is unknown, the replacement ends up in it, and a rule may forbid that text.
            (Kind::Text, "replace" | "replaceAll" | "sub") if owner != "os" => {
                let (text, new) = (receiver.text().text, second.text().text);
                let unseen = text.contains(UNKNOWN) || first.words.is_empty();
                let text = if unseen {
                    format!("{UNKNOWN}{text}\n{new}\n")
                } else {
                    text.replacen(&first.text().text, &new, 1)
                };
                return Value::new(Kind::Text, vec![Word::new(text)]);
            }
            _ => {}
        }
        let known = FUNCTIONS.iter().find(|(owners, names, _)| {
            names.contains(&name) && (*owners == ["*"] || owners.contains(&owner))
        });
        known.map_or(Value { name: "_", ..Value::default() }, |(.., does)| {
            self.apply(*does, first, second, items)
        })
    }

    fn apply(
        &mut self,
        does: Does,
        first: &Value<'c>,
        second: &Value<'c>,
        items: &Items<'c>,
    ) -> Value<'c> {
        match does {
            Does::Touch(access) => self.analysis.touch_all(access, &first.words, access == Remove),
            Does::Put => self.put(first, second, false),
            Does::Append => self.put(first, second, true),
            Does::SaveAs => self.analysis.touch_all(Write, &second.words, false),
            Does::Open => return self.open_any(first, second, items),
            Does::Copy => self.transfer(Read, first, second),
            Does::Move => self.transfer(Remove, first, second),
            Does::Run => self.run(first, second, items),
            Does::Join if items.is_empty() => return Value::new(Kind::Path, vec![Word::new(".")]),
            Does::Join => {
                let join = |all: Value<'c>, (_, next): &(&str, Value<'c>)| {
                    Value::new(Kind::Path, all.joined("/", next))
                };
                return items
                    .iter()
                    .skip(1)
                    .take(8)
                    .fold(Value::new(Kind::Path, first.words.clone()), join);
            }
            Does::Glob => {
                return Value::new(
                    Kind::List,
                    first.words.iter().map(|glob| Word::pattern(&glob.text)).collect(),
                );
            }
            Does::ChangeFolder => self.analysis.move_to(&first.text()),
        }
        Value { name: "_", ..Value::default() }
    }

    /// The path with a leading `~` spelt out.
    pub(super) fn with_home(&self, path: &Word) -> Word {
        match path.text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => path.with_text(match self.analysis.site.home {
                Some(home) => format!("{home}{rest}"),
                None => format!("/{UNKNOWN}{rest}"),
            }),
            None => path.clone(),
        }
    }

    fn run(&mut self, command: &Value, arguments: &Value, items: &Items<'c>) {
        let folder =
            items.iter().find(|(keyword, value)| *keyword == "cwd" && value.name != "None");
        self.analysis.child(folder.map(|(_, folder)| folder.text()).as_ref(), |analysis| {
            match (command.kind, arguments.kind) {
                (Kind::List, _) => analysis.run(&command.words, &Word::unknown()),
                (_, Kind::List) => analysis.run(
                    &[&[command.text()], arguments.words.as_slice()].concat(),
                    &Word::unknown(),
                ),
                _ => analysis.child_script(&command.text().text),
            }
        });
    }

    fn path_method(&mut self, path: &Value<'c>, name: &str, items: &Items<'c>) -> Value<'c> {
        let unknown = Value::default();
        let first = argument(items, 0, &["mode", "target", "data"]).unwrap_or(&unknown);
        let each = |change: &dyn Fn(&Word) -> Word| {
            Value::new(Kind::Path, path.words.iter().map(change).collect())
        };
        let text = first.text().text;
        match name {
            "read_text" | "read_bytes" => self.analysis.touch_all(Read, &path.words, false),
            "write_text" | "write_bytes" => self.put(path, first, false),
            "touch" | "chmod" | "symlink_to" => self.analysis.touch_all(Write, &path.words, false),
            "unlink" | "rmdir" => self.analysis.touch_all(Remove, &path.words, false),
            "mkdir" => self.analysis.touch_all(MakeFolder, &path.words, false),
            "rename" | "replace" if items.len() == 1 => self.transfer(Remove, path, first),
            "open" => return self.open(path, &text),
            "resolve" | "absolute" => return path.clone(),
            "expanduser" => return each(&|path| self.with_home(path)),
            "joinpath" => return Value::new(Kind::Path, path.joined("/", first)),
            "glob" => return each(&|folder| folder.join(&Word::pattern(&text))),
            "rglob" => return each(&|folder| folder.below(&text)),
            "iterdir" => return each(&|folder| folder.join(&Word::pattern("*"))),
            "with_name" => {
                return each(&|file| Word::new(path::join(path::parent(&file.text), &text)));
            }
            "with_suffix" => {
                let stem = |file: &Word| {
                    file.text
                        .rsplit_once('.')
                        .map_or(file.text.clone(), |(stem, _)| stem.to_owned())
                };
                return each(&|file| file.with_text(stem(file) + &text));
            }
            _ => {}
        }
        Value { name: "_", ..Value::default() }
    }

    /// Perl puts a handle first, and the mode before the path or joined to it.
    fn open_any(&mut self, first: &Value<'c>, second: &Value<'c>, items: &Items<'c>) -> Value<'c> {
        let mode = second.text().text;
        if !mode.starts_with(['<', '>']) {
            return self.open(first, &mode);
        }
        let joined =
            Value::new(Kind::Text, vec![Word::new(mode.trim_start_matches(['<', '>', ' ']))]);
        self.open(
            argument(items, 2, &[]).unwrap_or(&joined),
            if mode.starts_with('>') { "w" } else { "r" },
        )
    }

    fn open(&mut self, file: &Value<'c>, mode: &str) -> Value<'c> {
        let mode = mode.split(':').next().unwrap_or(mode);
        let writes = mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']);
        if !writes || mode.contains('r') {
            self.analysis.touch_all(Read, &file.words, false);
        }
        if writes {
            self.analysis.touch_all(Write, &file.words, false);
        }
        Value {
            name: "_",
            ..Value::new(Kind::OpenFile, if writes { file.words.clone() } else { Vec::new() })
        }
    }

    fn put(&mut self, files: &Value, text: &Value, append: bool) {
        let text = if text.kind == Kind::List { Word::listing(&text.words) } else { text.text() };
        // Partly unknown text cannot stand for the whole file.
        let change = if append || !text.is_known() { Change::Append } else { Change::Whole };
        files
            .words
            .iter()
            .for_each(|file| self.analysis.write_text(file, change(text.text.as_str().into())));
    }

    fn transfer(&mut self, access: Access, sources: &Value, target: &Value) {
        self.analysis.touch_all(access, &sources.words, true);
        for target in &target.words {
            self.analysis.write(&destination(&sources.text(), target, false));
        }
    }
}
