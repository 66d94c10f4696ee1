//! Prints the public items of one crate, given the folder of rustdoc's JSON and the crate's name.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

fn items(folder: &Path, name: &str) -> Result<Vec<String>, Box<dyn Error>> {
    let builder = public_api::Builder::from_rustdoc_json(folder.join(format!("{name}.json")));
    let api = builder.omit_blanket_impls(true).build()?;
    // These three are not stable traits.
    let is_stable = |item: &String| {
        !["::Freeze ", "::UnsafeUnpin ", "::StructuralPartialEq "]
            .iter()
            .any(|it| item.contains(it))
    };
    Ok(api.items().map(ToString::to_string).filter(is_stable).collect())
}

/// The path that an `item` is about: the type of an `impl`, or else the first path in it.
fn subject(item: &str) -> &str {
    let rest =
        item.split_once(" for ").filter(|_| item.starts_with("impl")).map_or(item, |it| it.1);
    let rest = rest.find("topk_ids").map_or("", |start| &rest[start..]);
    rest.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).next().unwrap_or("")
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: topk-ids-api FOLDER CRATE".into());
    };
    let (folder, mut listed) = (Path::new(folder), BTreeSet::new());
    let own = items(folder, name)?;
    // A re-export from another crate is one line, so its members are looked up there.
    let exported: BTreeSet<_> =
        own.iter().filter_map(|item| item.strip_prefix("pub use ")?.rsplit("::").next()).collect();
    let source = std::fs::read_to_string(folder.join(format!("{name}.json")))?;
    for path in source.split(r#""source":""#).skip(1).filter_map(|rest| rest.split('"').next()) {
        let Some((home, item)) = path.split_once("::").filter(|it| it.0.starts_with("topk_ids"))
        else {
            continue;
        };
        if exported.contains(item) {
            let is_its = |line: &String| subject(line).split("::").take(2).eq([home, item]);
            listed.extend(items(folder, home)?.into_iter().filter(is_its));
        }
    }
    listed.extend(own.iter().cloned());
    let mut listed = Vec::from_iter(listed);
    listed.sort_by(|a, b| subject(a).cmp(subject(b)));
    listed.iter().for_each(|item| println!("{item}"));
    Ok(())
}
