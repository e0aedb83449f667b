use super::*;
use crate::runtime::Cancelled;

const SELECTORS: [Selector; 4] = [
    Selector::Rejection,
    Selector::Minimal,
    Selector::Poisson,
    Selector::Ordered,
];

fn run(search: Search, key: Key, log_ratio: impl Fn(u64) -> f64) -> Result<Choice, Error> {
    search.run(key, |first, out| {
        (first..)
            .zip(out)
            .for_each(|(index, out)| *out = log_ratio(index));
        Ok(())
    })
}

#[test]
fn without_a_limit_a_search_is_exact_or_refused() {
    let rare = |index| {
        if index == 70_000 {
            0.0
        } else {
            f64::NEG_INFINITY
        }
    };
    for selector in SELECTORS {
        let [bounded, unbounded] = [Some(0.0), None].map(|log_w_min| {
            let search = Search {
                selector,
                candidates: 0,
                log_w_min,
            };
            run(search, Key::new(0), rare).map(|choice| (choice.index, choice.exact))
        });
        let expected = match selector {
            Selector::Rejection | Selector::Poisson => {
                (Ok((70_000, true)), Err(Error::MissingBound))
            }
            _ => (Err(Error::Endless), Err(Error::Endless)),
        };
        assert_eq!((bounded, unbounded), expected);
    }
}

/// The pseudocode, one candidate at a time and without logarithms: index and iterations.
fn reference(search: Search, key: Key, ratios: &[f64]) -> (u64, u64) {
    let w_min = search.log_w_min.map_or(0.0, f64::exp);
    let (mut arrivals, mut acceptance) = (
        key.stream(Purpose::Arrivals),
        key.stream(Purpose::Acceptance),
    );
    let (mut time, mut best, mut chosen) = (0.0, f64::INFINITY, 0);
    for (n, ratio) in (1..=search.candidates).zip(ratios) {
        let weight = search.candidates as f64 / (search.candidates - n + 1) as f64;
        time = match search.selector {
            Selector::Rejection if acceptance.uniform() < w_min * ratio => return (n, n),
            Selector::Rejection => 1.0,
            Selector::Minimal => arrivals.exponential(),
            Selector::Poisson => time + arrivals.exponential(),
            Selector::Ordered => time + weight * arrivals.exponential(),
        };
        if time / ratio < best {
            (best, chosen) = (time / ratio, n);
        }
        if matches!(search.selector, Selector::Poisson | Selector::Ordered) && best <= time * w_min
        {
            return (chosen, n);
        }
    }
    (chosen, search.candidates)
}

#[test]
fn batched_selectors_follow_the_pseudocode() {
    for seed in 0..100 {
        let key = Key::new(seed);
        let mut stream = key.stream(Purpose::Candidates);
        let ratios: Vec<_> = (0..9000)
            .map(|_| (3.0 * stream.normal()).min(9.0).exp())
            .collect();
        for selector in SELECTORS {
            for candidates in [1, 15, 16, 17, 4096, 4097, 9000] {
                let known = selector == Selector::Rejection || seed % 2 == 0;
                let search = Search {
                    selector,
                    candidates,
                    log_w_min: known.then_some(-9.0),
                };
                let choice = run(search, key, |n| ratios[n as usize - 1].ln()).unwrap();
                assert_eq!(
                    (choice.index, choice.iterations),
                    reference(search, key, &ratios),
                    "{search:?}"
                );
                let can_be_exact = matches!(selector, Selector::Rejection | Selector::Poisson);
                assert_eq!(choice.exact, can_be_exact && !choice.hit_limit);
                assert!(!choice.hit_limit || choice.iterations == candidates);
            }
        }
    }
}

#[test]
fn bad_log_ratios_and_bounds_are_errors() {
    for selector in SELECTORS {
        let search = Search {
            selector,
            candidates: 100,
            log_w_min: Some(-30.0),
        };
        let with = |search, bad| run(search, Key::new(0), |n| if n == 40 { bad } else { 0.0 });
        for bad in [f64::NAN, f64::INFINITY] {
            assert!(matches!(
                with(search, bad),
                Err(Error::BadLogRatio { index: 40, .. })
            ));
            let log_w_min = Some(bad);
            assert!(matches!(
                with(
                    Search {
                        log_w_min,
                        ..search
                    },
                    0.0
                ),
                Err(Error::BadBound(_))
            ));
        }
        assert!(matches!(
            with(search, 30.1),
            Err(Error::DisprovedBound { index: 40, .. })
        ));
        assert_eq!(
            run(search, Key::new(0), |_| f64::NEG_INFINITY),
            Err(Error::NoMass(100))
        );
        let unbounded = with(
            Search {
                log_w_min: None,
                ..search
            },
            0.0,
        );
        assert_eq!(
            unbounded.err(),
            (selector == Selector::Rejection).then_some(Error::MissingBound)
        );
        let cancelled = search.run(Key::new(0), |_, _| Err(Error::from(Cancelled)));
        assert_eq!(cancelled, Err(Error::Cancelled(Cancelled)));
    }
}

#[test]
fn hybrid_decoding_finds_the_point_that_was_scored() {
    let centre = [-3.2, 1e9 + 0.7];
    let search = Search {
        selector: Selector::Ordered,
        candidates: 5000,
        log_w_min: None,
    };
    for key in (0..20).map(Key::new) {
        let mut scored = Vec::new();
        let sent = hybrid::encode(search, key, &centre, |points, out| {
            scored.extend_from_slice(points);
            for (point, out) in points.chunks(2).zip(out) {
                *out = -1e4 * (point[0] - centre[0]).powi(2);
            }
            Ok::<_, Error>(())
        })
        .unwrap();
        let point = hybrid::decode(key, sent.choice.index, &sent.cells);
        assert_eq!(point, scored[2 * (sent.choice.index as usize - 1)..][..2]);
        assert!((point[0] - centre[0]).abs() < 0.05 && (point[1] - centre[1]).abs() <= 0.5);
    }
}
