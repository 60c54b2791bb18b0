//! Decides an action's effect. It is a pure function of what was observed.

use super::readback::Verdict;
use super::until::Until;
use crate::protocol::effect::{Effect, Evidence};
use deskhand_model::{Code, Error, ErrorKind};

pub struct Observed {
    pub verdict: Verdict,
    /// What settling found.
    pub evidence: Vec<Evidence>,
    pub until: Until,
    /// The app was seen with nothing left to do, so it has handled the input.
    pub has_caught_up: bool,
    /// The app did not acknowledge the input.
    pub unanswered: bool,
    pub crashed: bool,
}

pub struct Decision {
    pub effect: Effect,
    pub evidence: Vec<Evidence>,
    pub error: Option<Error>,
}

/// With `strict`, an effect that cannot be verified is an error.
pub fn classify(observed: Observed, strict: bool) -> Decision {
    let Observed { verdict, evidence, until, has_caught_up, unanswered, crashed } = observed;
    // A crash makes everything go, and undoes what had been read back.
    let reached = until == Until::Reached && !crashed;
    let evidence = if crashed { Vec::new() } else { evidence };
    let (effect, mut evidence, failure) = match verdict {
        Verdict::Met if !crashed => (Effect::Confirmed, vec![Evidence::Readback], None),
        Verdict::Unmet(_, found) if !has_caught_up => {
            let why = format!("The app is still busy, so the input may yet take effect. So far: {found}");
            (Effect::Unverifiable, Vec::new(), Some((ErrorKind::AppBusy, why)))
        }
        Verdict::Unmet(Effect::Unverifiable, found) => {
            (Effect::Unverifiable, Vec::new(), strict.then_some((ErrorKind::Unverifiable, found)))
        }
        Verdict::Unmet(effect, found) => (
            effect,
            Vec::new(),
            Some((if effect == Effect::Partial { ErrorKind::Partial } else { ErrorKind::NoEffect }, found)),
        ),
        _ if reached || !evidence.is_empty() => (Effect::Confirmed, evidence, None),
        _ if unanswered => {
            let why = "The app did not answer, so the input may not have arrived.";
            (Effect::Unverifiable, evidence, Some((ErrorKind::Unanswered, why.into())))
        }
        _ => {
            let why = "Nothing shows that the input had an effect.";
            (Effect::Unverifiable, evidence, strict.then(|| (ErrorKind::Unverifiable, why.into())))
        }
    };
    evidence.extend((reached && effect == Effect::Confirmed).then_some(Evidence::Until));
    let error = failure
        .map(|(kind, why)| Code::ActionFailed.error(why, "Run `deskhand see` to learn what the app did.").kind(kind));
    Decision { effect, evidence, error: error.or(until.error()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed() -> Observed {
        let evidence = vec![Evidence::TreeChange];
        Observed {
            verdict: Verdict::Unknown,
            evidence,
            until: Until::NoEvidence,
            has_caught_up: true,
            unanswered: false,
            crashed: false,
        }
    }

    fn decide(observed: Observed) -> (Effect, Vec<Evidence>, Option<ErrorKind>) {
        let Decision { effect, evidence, error } = classify(observed, false);
        (effect, evidence, error.and_then(|error| error.kind))
    }

    #[test]
    fn a_failed_readback_outweighs_other_changes() {
        let verdict = Verdict::Unmet(Effect::SuspectedNoop, String::new());
        assert_eq!(
            decide(Observed { verdict, ..changed() }),
            (Effect::SuspectedNoop, vec![], Some(ErrorKind::NoEffect))
        );
    }

    #[test]
    fn what_a_crash_changed_is_not_evidence() {
        assert_eq!(decide(changed()), (Effect::Confirmed, vec![Evidence::TreeChange], None));
        assert_eq!(decide(Observed { crashed: true, ..changed() }), (Effect::Unverifiable, vec![], None));
    }

    #[test]
    fn a_condition_that_is_not_met_fails_the_call_whatever_the_effect() {
        let (effect, _, error) = decide(Observed { until: Until::TimedOut, ..changed() });
        assert_eq!((effect, error), (Effect::Confirmed, Some(ErrorKind::Until)));
    }
}
