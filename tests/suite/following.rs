//! `--follow`, and signals to a run that waits.
#![cfg(unix)]

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout};

use serde_json::Value;
use topk_ids_tests::Workdir;

use crate::checkpoints::signal;
use crate::workdir;

/// A run that prints each row as the whole answer.
struct Watched {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Watched {
    fn start(dir: &Workdir, arguments: &str) -> Self {
        let mut child = dir
            .command(&format!("run {arguments} --window 1 --emit every --format jsonl"))
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    #[track_caller]
    fn expect(&mut self, t: u64, score: f64) {
        let record: Value = serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap();
        assert_eq!(
            (record["t"].as_u64(), record["answers"][0]["score"].as_f64()),
            (Some(t), Some(score))
        );
    }

    #[track_caller]
    fn stop(mut self) {
        signal(&self.child, "TERM");
        assert!(self.lines.next().is_none());
        assert_eq!(self.child.wait().unwrap().signal(), Some(15));
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_file_is_followed_as_it_grows_is_rotated_and_is_written_anew() {
    let dir = workdir().file("log.csv", "x,y\n1,0\n2");
    let path = |name: &str| dir.path().join(name);
    let append = |name: &str, text: &str| {
        OpenOptions::new()
            .append(true)
            .open(path(name))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    };
    let arguments = "log.csv --follow --weights x --checkpoint state";
    let mut run = Watched::start(&dir, arguments);
    run.expect(1, 1.0);
    append("log.csv", "0,0\n");
    run.expect(2, 20.0);

    fs::rename(path("log.csv"), path("log.1")).unwrap();
    append("log.1", "3,0\n");
    fs::write(path("log.csv"), "y;x\n0;4,5\n").unwrap();
    run.expect(3, 3.0);
    run.expect(4, 4.5);

    fs::write(path("log.csv"), "5,0\n6,0\n6.5,0\n").unwrap();
    [(5, 5.0), (6, 6.0), (7, 6.5)].into_iter().for_each(|(t, score)| run.expect(t, score));
    fs::write(path("log.csv"), "x,y\n7,0\n8").unwrap();
    run.expect(8, 7.0);
    run.stop();

    append("log.csv", "0,0\n");
    let mut run = Watched::start(&dir, arguments);
    run.expect(9, 80.0);
    run.stop();
}

#[test]
fn a_signal_ends_the_wait_for_a_pipe_and_saves() {
    let dir = workdir();
    for t in 1..=2 {
        let mut run = Watched::start(&dir, "- --checkpoint state");
        writeln!(run.child.stdin.as_mut().unwrap(), "{{\"x\":{t}}}").unwrap();
        run.expect(t, t as f64);
        run.stop();
    }
}

#[test]
fn a_checkpoint_serves_one_run_at_a_time() {
    let dir = workdir().file("log.csv", "x\n1\n");
    std::os::unix::fs::symlink("state", dir.path().join("link")).unwrap();
    let mut first = Watched::start(&dir, "log.csv --follow --checkpoint state");
    first.expect(1, 1.0);
    for name in ["state", "./state", "link"] {
        dir.run(&format!("run log.csv --window 1 --checkpoint {name}"))
            .fails(1, &[name, "another run is using"]);
    }
    // This kills it, so that it cannot tidy up.
    drop(first);
    dir.run("run log.csv --window 1 --checkpoint state").ok();
    assert!(!dir.path().join("state.topk-ids-lock").exists());
}

#[test]
fn a_signal_during_the_warm_up_ranks_the_rows_so_far() {
    let dir = workdir();
    let mut run = Watched::start(&dir, "- --scale minmax --checkpoint state");
    writeln!(run.child.stdin.as_mut().unwrap(), "{{\"x\":3}}").unwrap();
    let mut warnings = BufReader::new(run.child.stderr.take().unwrap()).lines();
    assert!(warnings.next().unwrap().unwrap().contains("waiting for 1000 rows"));
    signal(&run.child, "TERM");
    run.expect(1, 3.0);
    assert!(warnings.any(|line| line.unwrap().contains("has 1 of its 1000 rows")));
    assert_eq!(run.child.wait().unwrap().signal(), Some(15));
    assert!(dir.path().join("state").exists());
}

#[test]
fn what_cannot_be_followed_or_resumed_is_refused() {
    let dir = workdir().file("log.csv", "time,x\n1,1\n");
    dir.run("run - --follow").fails(2, &["a pipe needs no flag"]);
    dir.run("run log.csv --follow --sort").fails(2, &["--lateness"]);
    dir.run("run log.csv - --checkpoint state").fails(2, &["one pipe alone"]);
    dir.run("run log.csv --checkpoint-every 5").fails(2, &["add --checkpoint"]);
    dir.run("run log.csv --checkpoint absent/state").fails(1, &["cannot save the checkpoint"]);
    dir.run("run log.csv --checkpoint .").fails(2, &["takes the name of a file"]);
    dir.run("run log.csv --checkpoint log.csv").fails(1, &["not a saved state"]);
}
