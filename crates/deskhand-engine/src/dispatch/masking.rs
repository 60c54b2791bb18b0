//! Masks secrets in a whole result. What came from apps is masked already, so this is for the rest: what a launched
//! program has printed, the name of a file, and what the caller wrote.

use crate::protocol::output::Outcome;
use crate::protocol::request::Params;
use crate::secrets::Masks;
use std::borrow::Cow;

pub fn mask_outcome(masks: &Masks, Outcome { data, text, summary }: &mut Outcome) {
    if masks.is_empty() {
        return;
    }
    masks.mask_json(data);
    summary.warnings.iter_mut().chain([text]).for_each(|text| masks.mask(text));
    summary.error = summary.error.take().map(|error| error.edited(|text| masks.mask(text), |own| masks.mask_json(own)));
}

pub fn masked_params<'a>(masks: &Masks, params: &'a Params) -> Cow<'a, Params> {
    let mut params = Cow::Borrowed(params);
    if !masks.is_empty() {
        params.to_mut().values_mut().for_each(|value| masks.mask_json(value));
    }
    params
}
