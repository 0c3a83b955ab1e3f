use super::{Order, draw};

/// "0 11 2" is event 0, then event 1 twice at once, then event 2.
fn order(text: &str) -> Order {
    Order::new(text.split(' ').map(|step| step.bytes().map(|b| usize::from(b - b'0')).collect()))
}

fn shrunk(mut order: Order, fails: impl Fn(&Order) -> bool) -> (Order, usize) {
    let mut tries = 0;
    loop {
        let simpler = order.simpler().inspect(|_| tries += 1).find(&fails);
        let Some(simpler) = simpler else { return (order, tries) };
        order = simpler;
    }
}

#[test]
fn every_order_sends_every_event_and_is_not_the_orderly_one() {
    for (events, seed) in (1..8).flat_map(|events| (0..20).map(move |seed| (events, seed))) {
        for (name, order) in draw(events, seed).take(40) {
            assert_eq!(order.orderly(), Order::one_by_one(0..events), "{name}");
            assert!(!order.is_orderly(), "{name}");
        }
    }
    assert_eq!(draw(0, 1).count(), 0);
}

#[test]
fn the_sweeps_come_first_and_the_seed_decides_the_rest() {
    let drawn = |seed| Vec::from_iter(draw(3, seed).take(30).map(|(_, order)| order));
    let sweeps = ["0 0 1 1 2 2", "2 1 0", "0 1 2 2 1 0", "00 11 22", "01 2", "0 12"].map(order);
    assert_eq!(drawn(7)[..6], sweeps);
    assert_eq!(drawn(7), drawn(7));
    assert_ne!(drawn(7), drawn(8));
}

#[test]
fn any_failing_order_shrinks_to_its_cause() {
    let is_repeated = |it: &Order| it.requests().filter(|&event| event == 3).count() > 1;
    let is_late = |it: &Order| it.requests().skip_while(|&event| event != 5).any(|it| it == 1);
    let races = |it: &Order| it.steps().iter().any(|it| it.windows(2).any(|two| two == [4, 4]));
    for (fails, cause) in
        [(is_repeated as fn(&Order) -> bool, "3 3"), (is_late, "5 1"), (races, "44")]
    {
        let failing = Vec::from_iter(draw(9, 1).take(200).filter(|(_, order)| fails(order)));
        assert!(failing.len() > 10);
        for (_, failing) in failing {
            assert_eq!(shrunk(failing, fails).0, order(cause));
        }
    }
}

#[test]
fn a_long_scenario_shrinks_in_few_tries() {
    let is_late = |it: &Order| it.requests().skip_while(|&event| event != 900).any(|it| it == 17);
    let (shortest, tries) = shrunk(Order::one_by_one((0..1000).rev()), is_late);
    assert_eq!(shortest, Order::one_by_one([900, 17]));
    assert!(tries < 100, "{tries}");
}

#[test]
fn an_order_is_told_in_words() {
    for (text, words) in [
        ("0 1 1", "b sent twice"),
        ("0 0 0", "a sent 3 times"),
        ("0 1 0", "a sent again after b"),
        ("0 2 1", "c sent before b"),
        ("0 11", "b sent twice at once"),
        ("01 2", "a and b sent at once"),
        ("001", "a (twice) and b sent at once"),
        ("00 0", "a sent twice at once, a sent again"),
        ("0 1 0 0", "a sent again twice after b"),
        ("1 0 0", "a sent twice, b sent before a"),
        ("5 4 3 2 1 0", "f sent before e, f sent before d, f sent before c, and more"),
    ] {
        assert_eq!(order(text).describe(|event| "abcdef"[event..=event].into()), words);
    }
}
