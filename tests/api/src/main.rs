//! Prints the public items of one crate, given the folder of rustdoc's JSON and the crate's name.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use serde_json::Value;

/// No user can name these traits.
const UNSTABLE: [&str; 3] = ["::Freeze ", "::UnsafeUnpin ", "::StructuralPartialEq "];

struct Crate {
    items: Vec<String>,
    /// The crate and the name of each item that it re-exports from another of the workspace.
    borrowed: Vec<(String, String)>,
}

fn read(folder: &Path, name: &str) -> Result<Crate, Box<dyn Error>> {
    let path = folder.join(format!("{name}.json"));
    let api = public_api::Builder::from_rustdoc_json(&path).omit_blanket_impls(true).build()?;
    let is_stable = |item: &String| !UNSTABLE.iter().any(|it| item.contains(it));
    let mut items: Vec<_> = api.items().map(ToString::to_string).filter(is_stable).collect();

    let json: Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let (index, mut borrowed) = (json["index"].as_object().ok_or("it has no index")?, Vec::new());
    for item in index.values().filter(|item| item["crate_id"] == 0) {
        if let Some(members) = item["inner"]["trait"]["items"].as_array() {
            // One line for all, so that a method that becomes required changes it.
            let members = members.iter().filter_map(|id| index.get(&id.to_string()));
            let required = members.filter(|it| it["inner"]["function"]["has_body"] == false);
            let required: Vec<_> = required.filter_map(|it| it["name"].as_str()).collect();
            let own = item["name"].as_str().unwrap_or_default();
            items.push(format!("trait {name}::{own} requires {}", required.join(", ")));
        }
        let source = item["inner"]["use"]["source"].as_str().and_then(|it| it.split_once("::"));
        let source = source.filter(|it| it.0.starts_with("topk_ids"));
        borrowed.extend(source.map(|(home, item)| (home.to_owned(), item.to_owned())));
    }
    Ok(Crate { items, borrowed })
}

/// The path that an `item` is about: the type of an `impl`, or else the first path in it.
fn subject(item: &str) -> &str {
    let rest =
        item.split_once(" for ").filter(|_| item.starts_with("impl")).map_or(item, |it| it.1);
    let rest = rest.find("topk_ids").map_or("", |start| &rest[start..]);
    let path = rest.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).next();
    path.unwrap_or("").trim_end_matches(':')
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: topk-ids-api FOLDER CRATE".into());
    };
    let Crate { items, borrowed } = read(Path::new(folder), name)?;
    let mut listed = BTreeSet::from_iter(items);
    // A re-export is one line, so its members are looked up in its own crate.
    for home in BTreeSet::from_iter(borrowed.iter().map(|it| &it.0)) {
        let is_borrowed = |line: &String| {
            borrowed.iter().any(|(home, item)| subject(line).split("::").take(2).eq([home, item]))
        };
        listed.extend(read(Path::new(folder), home)?.items.into_iter().filter(is_borrowed));
    }
    let mut listed = Vec::from_iter(listed);
    listed.sort_by(|a, b| subject(a).cmp(subject(b)));
    listed.iter().for_each(|item| println!("{item}"));
    Ok(())
}
