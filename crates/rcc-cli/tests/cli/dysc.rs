//! `rcc-cli dysc`.

use rcc_dysc::{Family, Options, Prior, Sampler};

use crate::Folder;
use crate::files::{floats, npy, npz};

fn numbers(csv: &str) -> Vec<f64> {
    csv.lines()
        .skip(1)
        .flat_map(|line| line.split(','))
        .map(|number| number.parse().unwrap())
        .collect()
}

fn array(npy: &[u8], count: usize) -> Vec<f64> {
    npy[npy.len() - 8 * count..]
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f64::from_le_bytes(bytes))
        .collect()
}

#[test]
fn csv_and_npy_hold_the_librarys_draws() {
    let gamma = Prior::new(Family::Gamma {
        shape: 0.05,
        scale: 2.0,
    })
    .at_most(3.0);
    let priors = [
        gamma.clone(),
        gamma,
        Family::Normal {
            mean: -1.0,
            std: 2.0,
        }
        .into(),
    ];
    let options = Options::default().with_weights(vec![-2.0, -2.0, 1.0]);
    let draws = Sampler::new(&priors, -4.5, &options)
        .unwrap()
        .draw(50, 9, 1)
        .unwrap();

    let folder = Folder::new();
    let line =
        "dysc 2*gamma(0.05,2,high=3,weight=-2) Normal(std=2,mean=-1) --total -4.5 -n 50 --seed 9";
    let csv = folder.run(line);
    assert!(csv.starts_with("x0,x1,x2\n"));
    assert_eq!(numbers(&csv), draws.values);
    assert!(
        folder
            .run(&format!("{line} -o out.csv"))
            .contains("rejection, exact")
    );
    assert_eq!(folder.read("out.csv"), csv.as_bytes());
    let report = folder.json(&format!("{line} -o out.npy"));
    assert_eq!(report["exact"], true);
    assert!((report["log_evidence"].as_f64().unwrap() - draws.log_evidence).abs() < 1e-12);
    assert!(String::from_utf8_lossy(&folder.read("out.npy")).contains("(50, 3)"));
    assert_eq!(array(&folder.read("out.npy"), 150), draws.values);
}

#[test]
fn a_missing_seed_is_fresh_and_reported() {
    let (folder, line) = (Folder::new(), "dysc 3*normal(0,1) --total 1");
    let first = folder.command(line).output().unwrap();
    let report = String::from_utf8(first.stderr).unwrap();
    let repeated = folder.run(&format!("{line} --{}", report.trim()));
    assert_eq!(repeated.as_bytes(), first.stdout);

    let seed = &folder.json(&format!("{line} -o out.csv"))["seed"];
    assert_ne!(folder.read("out.csv"), first.stdout);
    let repeated = folder.run(&format!("{line} --seed {seed}"));
    assert_eq!(repeated.as_bytes(), folder.read("out.csv"));
}

#[test]
fn a_seed_may_be_a_tuple() {
    let run =
        |seed: &str| Folder::new().run(&format!("dysc 3*normal(0,1) --total 1 --seed {seed}"));
    assert_eq!(run("3,17"), run(&rcc_codec::derive_seed(3, 17).to_string()));
}

#[test]
fn parameters_and_totals_come_from_a_file() {
    let folder = Folder::new();
    let arrays = [
        ("ends", floats("(2, 2)", &[1.0, 2.0, 3.0, 4.0])),
        ("signs", floats("(2,)", &[1.0, -1.0])),
        ("totals", floats("(2,)", &[1.0, -2.0])),
        ("tables", floats("(2, 3)", &[0.0, 1.0, 0.0, 0.0, 0.0, 1.0])),
    ];
    folder.write("in.npz", npz(&arrays));
    let one = "dysc categorical(tables) poisson(1) --total 7 --arrays in.npz --seed 1";
    assert_eq!(folder.run(one), "x0,x1,x2\n1,2,4\n");

    let priors = "dysc integer-uniform(1,ends,weight=signs) bernoulli(0) --arrays in.npz --seed 1";
    let line = format!("{priors} --total totals -n 2");
    folder.refuses(&line, "problem 0: the sum is at most 0");
    let line = format!("{priors} --total integer-uniform(-2,-1) -n 50");
    let report = folder.json(&format!("{line} -o out.npy"));
    // Of the 2 and the 12 pairs, 1 and 5 have a difference that the total allows.
    for (problem, share) in [(0, 1.0 / 2.0), (1, 5.0 / 12.0)] {
        let found = report["log_evidence"][problem].as_f64().unwrap();
        assert!((found.exp() - share / 2.0).abs() < 1e-12);
    }
    assert!(String::from_utf8_lossy(&folder.read("out.npy")).contains("(2, 50, 3)"));
    let (csv, values) = (folder.run(&line), array(&folder.read("out.npy"), 300));
    assert!(csv.starts_with("problem,x0,x1,x2\n"));
    for (index, (line, row)) in numbers(&csv).chunks(4).zip(values.chunks(3)).enumerate() {
        assert_eq!((line[0], &line[1..]), ((index / 50) as f64, row));
    }
    assert!(
        folder
            .run(&format!("{line} -o out.csv"))
            .starts_with("problems   2\n")
    );

    folder.refuses(&format!("{priors} --total sums"), "has no array \"sums\"");
    folder.refuses(&format!("{priors} --total ends"), "at most one axis");
    folder.refuses(&format!("{priors} --total 2*poisson(1)"), "no count");
    folder.refuses(&format!("{line} -o in.npz"), "would overwrite");
}

#[test]
fn integers_have_no_decimal_point() {
    for list in ["1,0,2", "[1,0,2]"] {
        let csv = Folder::new().run(&format!("dysc binomial(3,0.5) bernoulli(0.1) categorical({list}) negative-binomial(2,0.5,high=1) --total 7 --seed 1"));
        assert_eq!(csv, "x0,x1,x2,x3\n3,1,2,1\n");
    }
}

#[test]
fn weighted_draws_never_lose_their_weights() {
    let folder = Folder::new();
    let line = "dysc 3*poisson(5) --total 40 -n 10 --seed 1 --method dysc";
    let csv = folder.run(line);
    assert!(csv.starts_with("x0,x1,x2,log_weight\n"));
    folder.refuses(&format!("{line} -o out.npy"), "--log-weights");
    folder.run(&format!("{line} -o out.npy --log-weights w.npy"));
    let weights: Vec<f64> = numbers(&csv).into_iter().skip(3).step_by(4).collect();
    assert_eq!(array(&folder.read("w.npy"), 10), weights);
}

#[test]
fn refusals_name_the_cause() {
    let folder = Folder::new();
    folder.write("out.csv", "older draws");
    for (priors, cause) in [
        ("poisson", "write a prior as"),
        ("weibull(1)", "no family"),
        ("gamma(1)", "scale is missing"),
        ("gamma(1,2,3)", "too many"),
        ("gamma(1,x)", "not a number"),
        ("gamma(1,2,shape=3)", "given twice"),
        ("0*gamma(1,2)", "count"),
        ("binomial(2.5,0.5)", "whole number"),
        ("99999999999*beta(1,2)", "limit exceeded"),
        ("exponential(1) lognormal(0,-1)", "prior 1: sigma"),
        ("2*uniform(0,1)", "the sum is at most 2"),
    ] {
        folder.refuses(&format!("dysc {priors} --total 3 -o out.csv"), cause);
    }
}

#[test]
fn sums_covariances_and_inclusion_probabilities() {
    let folder = Folder::new();
    let narrow = [0.7f32, 0.2, 0.1].map(f32::to_le_bytes).concat();
    let arrays = [
        ("pairs", floats("(2, 3)", &[1.0, 1.0, 0.0, 0.0, 1.0, 1.0])),
        ("totals", floats("(2,)", &[3.0, 5.0])),
        ("equal", floats("(2, 2)", &[1.0; 4])),
        ("narrow", npy("<f4", "(3,)", &narrow)),
    ];
    folder.write("in.npz", npz(&arrays));
    let run = |line: &str| numbers(&folder.run(&format!("dysc {line} --arrays in.npz --seed 1")));
    let pairs = "3*poisson(2) --sums pairs --total totals";
    let line = format!("{pairs} --sums -1,0,0 --total integer-uniform(-1,-1)");
    assert_eq!(run(&line), [1.0, 2.0, 3.0]);
    assert_eq!(
        run("multivariate-normal(totals,equal) --total 10"),
        [4.0, 6.0]
    );
    assert_eq!(run("uniform(0,narrow) --total 1")[0], f64::from(0.7f32));
    for (units, first) in [("0.2,0.8,0", 0.2), ("narrow", 0.7)] {
        let values = run(&format!("calibrate({units}) --total 1 -n 4000"));
        assert!((values.iter().step_by(3).sum::<f64>() / 4000.0 - first).abs() < 0.03);
    }
    folder.refuses(&format!("dysc {pairs} --total 1"), "one for each --sums");
    folder.refuses("dysc calibrate(0.5,0.7) --total 1", "whole number");
}
