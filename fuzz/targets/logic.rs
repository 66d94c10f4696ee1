//! A program, a line `---`, and lines of facts. Where both are small, the evaluators must agree.
#![no_main]

use topk_ids_logic::syntax::Formula;
use topk_ids_logic::{FactLine, Monitor, Program, Stream, Time};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (query, lines) = text.split_once("\n---\n").unwrap_or((text, ""));
    let mut points = vec![Vec::new(); 6];
    for line in lines.lines().filter_map(|line| FactLine::parse(line).ok()?) {
        let Some((fact, _)) = line.fact else { continue };
        let again = FactLine::parse(&format!("0 {fact}")).unwrap().unwrap().fact.unwrap().0;
        assert_eq!(fact, again);
        points[(line.time % 6) as usize].push(fact);
    }
    let program = match Program::parse(query) {
        Ok(program) => program,
        Err(error) => return drop(error.excerpt(query)),
    };
    let (mut monitor, mut stream) = (Monitor::new(&program), Stream::default());
    // Each nested quantifier and each variable multiplies the direct evaluator's work.
    let is_temporal =
        |it: &&Formula| matches!(it, Formula::Sometime(_) | Formula::Always(_) | Formula::At(..));
    let rules = program.definitions().iter().flat_map(|definition| &definition.rules);
    let variables: usize = rules.map(|rule| rule.variables.len()).sum();
    if program.formulas().into_iter().filter(is_temporal).count() > 4 || variables > 4 {
        return;
    }
    let mut verdicts = Vec::new();
    for (time, facts) in (0..).step_by(2).zip(&mut points) {
        facts.truncate(2);
        let stamp = Some(Time::from_secs(time as i64));
        monitor.push(time, stamp, facts).unwrap();
        stream.push(time, stamp, facts).unwrap();
        verdicts.extend(std::iter::from_fn(|| monitor.next_verdict()));
    }
    monitor.finish();
    verdicts.extend(std::iter::from_fn(|| monitor.next_verdict()));
    for verdict in verdicts {
        let output = program.outputs().nth(verdict.output).unwrap();
        for time in verdict.from..=verdict.to {
            assert_eq!(verdict.bindings, stream.evaluate(&program, output, time));
        }
    }
});
