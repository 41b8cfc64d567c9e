//! The *catalog*: the options and named values from which the page builds its controls.

use ascii3d::spec::BUILTINS;
use ascii3d::{Gradient, Options, Ramp};
use serde_json::{Value, json};

pub fn build_catalog() -> Value {
    let options = Options::ALL.iter().map(|option| {
        json!({
            "name": option.name,
            "group": option.group,
            "placeholder": option.placeholder,
            "help": option.help,
            "isSwitch": option.is_switch,
            "choices": (option.choices)(),
        })
    });
    json!({
        "options": options.collect::<Vec<_>>(),
        "builtins": BUILTINS.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "paints": Gradient::names().map(describe_gradient).collect::<Vec<_>>(),
        "ramps": Ramp::NAMED.iter().map(|(name, _)| name).collect::<Vec<_>>(),
    })
}

fn describe_gradient(name: &str) -> Value {
    let gradient = name.parse::<Gradient>();
    let stops = gradient.iter().flat_map(Gradient::stops).map(ToString::to_string);
    json!({ "name": name, "stops": stops.collect::<Vec<_>>() })
}
