//! Says which files a tool would search that hands its `path`, `glob` and `type` to ripgrep.

use super::translate::Arguments;
use crate::wit::types::Action;
use ignore::types::TypesBuilder;

pub fn search(arguments: Arguments) -> Action {
    let mut action = arguments.search("path", "glob");
    if let (Action::Search(search), Some(name)) = (&mut action, arguments.text("type")) {
        let own = search.glob.take().unwrap_or_default();
        // A glob that chooses files wins over the type.
        let chooses = own.split([' ', ',']).any(|glob| !glob.is_empty() && !glob.starts_with('!'));
        let types = TypesBuilder::new().add_defaults().definitions();
        let named = types.iter().filter(|kind| kind.name() == name && !chooses);
        let globs = named.flat_map(|kind| kind.globs()).map(String::as_str);
        search.glob = Some(globs.chain([own.as_str()]).collect::<Vec<_>>().join(" "));
    }
    action
}
