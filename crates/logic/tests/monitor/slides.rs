//! The examples of "Towards Ideal Semantics for Analyzing Stream Reasoning" (Beck et al., 2014).

use crate::assert_holds;

const TRAFFIC: &str = "2 tram(i1,p1); 2 bus(i2,p1); 8 tram(i3,p2); 11 bus(i4,p2); 13";

#[test]
fn a_tram_and_a_bus_at_one_station() {
    let join = "(sometime tram(X,P) and sometime bus(Y,P))";
    assert_holds(join, TRAFFIC, "0-13(i1,p1,i2)(i3,p2,i4)");
    assert_holds(&format!("[time 5] {join}"), TRAFFIC, "2-7(i1,p1,i2) 11-13(i3,p2,i4)");
}

#[test]
fn at_the_same_time() {
    assert_holds("[time 5] sometime (tram(X,P) and bus(Y,P))", TRAFFIC, "2-7(i1,p1,i2)");
    assert_holds("at U (tram(X,P) and bus(Y,P))", TRAFFIC, "0-13(2,i1,p1,i2)");
}

#[test]
fn now_at_some_time_and_at_all_times() {
    let facts = "1 a; 2 a; 5 a";
    assert_holds("[time 3] a", facts, "1-2() 5()");
    assert_holds("[time 3] at 2 a", facts, "2-5()");
    assert_holds("[time 3] sometime a", facts, "1-5()");
    assert_holds("[time 3] always a", facts, "");
}

#[test]
fn ground_queries() {
    assert_holds("bus(i2,p1)", TRAFFIC, "2()");
    assert_holds("sometime bus(i2,p1)", TRAFFIC, "0-13()");
    assert_holds("[time 5] sometime bus(i2,p1)", TRAFFIC, "2-7()");
    assert_holds("[time 5] sometime bus(i4,p2)", TRAFFIC, "11-13()");
}

#[test]
fn a_query_with_variables() {
    assert_holds("[time 5] sometime bus(X,P)", TRAFFIC, "2-7(i2,p1) 11-13(i4,p2)");
}

#[test]
fn the_last_three_tuples_take_the_later_of_a_tie() {
    assert_holds("[rows 3] sometime tram(X,_)", TRAFFIC, "2-7(i1) 8-10(i1)(i3) 11-13(i3)");
    assert_holds("[rows 3] sometime bus(X,_)", TRAFFIC, "2-10(i2) 11-13(i2)(i4)");
}

#[test]
fn a_partition_has_a_tuple_window_for_each_substream() {
    let query = "[rows 2 of tram, 1 of bus] sometime (tram(X,_) or bus(X,_))";
    assert_holds(query, TRAFFIC, "2-7(i1)(i2) 8-10(i1)(i2)(i3) 11-13(i1)(i3)(i4)");
}

#[test]
fn a_bus_after_each_of_the_last_two_trams_needs_the_original_stream() {
    let query = |choice| {
        format!(
            "[rows 2 of tram] always (tram(_,_) -> [time 0, ahead 5{choice}] sometime bus(_,_))"
        )
    };
    assert_holds(&query(", original"), TRAFFIC, "0-13()");
    assert_holds(&query(""), TRAFFIC, "0-1()");
}

#[test]
fn a_bus_every_five_minutes_needs_a_rule_unless_it_is_the_same_bus() {
    let buses: String = (0..=12).map(|bus| format!("{} bus(b{bus},p1);", 5 * bus)).collect();
    let buses = buses + "70";
    assert_holds("[time 60] always [time 5] sometime bus(X,P)", &buses, "0-5(b0,p1)");
    let query = |choice| {
        format!("some_bus :- bus(X,P). [time 60] always [time 5{choice}] sometime some_bus")
    };
    assert_holds(&query(", original"), &buses, "0-65()");
    // Cut from the hour, the inner window has one point at the hour's start, which needs a bus.
    assert_holds(&query(""), &buses, "0-60() 65()");
}

#[test]
fn a_time_window_with_past_future_and_step() {
    let expected = "0-2(0)(1) 3-5(1)(2)(3)(4) 6-7(4)(5)(6)(7)";
    assert_holds("[time 2, ahead 1, step 3] at U not a", "7", expected);
}
