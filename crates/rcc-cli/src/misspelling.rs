//! Names of unread arrays that a user may have meant to be read.

/// What people call the prior, and each of its parts.
const PRIOR: [&str; 3] = ["prior", "pz", "p"];
const MEAN: &str = "mean mu m loc location avg average center centre";
const STD: &str = "std sd s stdev stddev dev deviation sig sigma scale var variance cov precision";

/// Whether `name` looks like `part`, which is `p_mean` or `p_std`.
pub fn looks_like(name: &str, part: &str) -> bool {
    let synonyms = if part == "p_mean" { MEAN } else { STD };
    let is_part = |word: &str| {
        let word = word.trim_start_matches("log");
        let mut forms = synonyms.split(' ');
        forms.any(|form| matches!(word.strip_prefix(form), Some("" | "s")))
    };
    let is_typo = |word| strsim::osa_distance(word, &part[2..]) == 1;
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).collect();
    PRIOR.iter().any(|prior| {
        let apart = words.contains(prior) && words.iter().any(|w| is_part(w) || is_typo(w));
        apart || name == *prior || name.strip_prefix(prior).is_some_and(is_part)
    })
}

/// Whether `name` is `part` with more to it, as a quantised array's `q_mean_scale` is.
/// `step_mean` does not extend `p_mean`: the part must start a word.
pub fn extends(name: &str, part: &str) -> bool {
    let name = name.to_lowercase();
    let starts_word = |(at, _)| !name[..at].ends_with(char::is_alphabetic);
    name != part && name.match_indices(part).any(starts_word)
}
