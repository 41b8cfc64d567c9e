use std::f64::consts::{E, PI};

use libm::{cos, sin};
use proptest::prelude::*;

use super::functions::{FUNCTIONS, OVERRIDABLE_FUNCTIONS};
use super::*;
use crate::Error;

const X: f64 = 0.7;
const Y: f64 = -1.9;

fn parse(text: &str) -> Result<Formula> {
    Formula::parse(text, &["x", "y", "theta"])
}

fn assert_values(cases: &[(&str, f64)]) {
    for &(text, expected) in cases {
        let actual = parse(text).unwrap_or_else(|error| panic!("{error}")).evaluate(&[X, Y, 0.25]);
        assert!((actual - expected).abs() < 1e-12, "{text} is {actual}, not {expected}");
    }
}

#[test]
fn operators_have_standard_precedence() {
    assert_values(&[
        ("1+2*3", 7.0),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2**-1", 0.5),
        ("8/4/2", 1.0),
        ("1-2-3", -4.0),
        ("-1%3", 2.0),
        ("2x^2y", 2.0 * X * X * Y),
        ("-360*x/pi", -360.0 * X / PI),
        ("1e-3 + .5 + 2.", 2.501),
        ("2e-x", 2.0 * E - X),
        ("(-8)^(2/3)", 4.0),
        ("x^-1.5", libm::pow(X, -1.5)),
        ("x^y", libm::pow(X, Y)),
        ("sin(x)^2", sin(X) * sin(X)),
        ("clamp(y, -1, 1) + ceil(x) + fract(y)", 0.1),
        ("hypot(2, 3, 6) + max(1, 3, 2) + log10(100) + sinc(0) + sec(0)", 14.0),
    ]);
}

#[test]
fn implicit_multiplication_and_unicode_notation_are_parsed() {
    assert_values(&[
        ("xy", X * Y),
        ("sin x cos y", sin(X) * cos(Y)),
        ("sinxcosy", sin(X) * cos(Y)),
        ("cos 2x + 1", cos(2.0 * X) + 1.0),
        ("cos x (1 + y)", cos(X) * (1.0 + Y)),
        ("cos 2(x + y)", cos(2.0 * (X + Y))),
        ("sin^2 x + cos²(x)", 1.0),
        ("−2×3·x⁻¹", -6.0 / X),
        ("2πcosθ", 2.0 * PI * cos(0.25)),
        ("√(x²+y²)", libm::hypot(X, Y)),
        ("||y|-3|+2|x||y|", 1.1 - 2.0 * X * Y),
        ("[x+{y}](2)", 2.0 * (X + Y)),
        ("\u{feff}sin\u{2061}x\u{a0}+\u{200b}𝑦\r\n", sin(X) + Y),
        ("xe^y", X * libm::exp(Y)),
    ]);
}

#[test]
fn latex_numpy_wolfram_and_matlab_syntax_is_parsed() {
    assert_values(&[
        (
            r"\frac{\sin\left(x^{2}\right)}{2}\cdot\operatorname{abs}\left(y\right)",
            sin(X * X) / 2.0 * -Y,
        ),
        (r":<math>\cos\tfrac12 x \, \sin^2\theta.</math>", cos(X / 2.0) * sin(0.25) * sin(0.25)),
        (r"$\cos {\frac {x}{2}}\sin y + \sqrt[3]{-8}\log_{10}100$", cos(X / 2.0) * sin(Y) - 4.0),
        (r"\left|y\right|\mathrm{e}^{-x}\sqrt2", -Y * libm::exp(-X) * 2.0_f64.sqrt()),
        ("np.sin(np.pi*x)**2 + np.maximum(x, y) + Math.PI", sin(PI * X) * sin(PI * X) + X + PI),
        (
            r"Sin[2 Pi x] E^y + ArcTan[\[Theta]]",
            sin(2.0 * PI * X) * libm::exp(Y) + libm::atan(0.25),
        ),
        ("X.^2.*sin(Y)./2", X * X * sin(Y) / 2.0),
    ]);
}

#[test]
fn easing_is_clamped_and_keys_are_interpolated_exactly() {
    assert_values(&[
        ("ease(-1) + ease(0.25) + ease(9)", 1.15625),
        ("smoothstep(2, 6, 3) + mix(10, 20, x)", 17.15625),
    ]);
    let keys = Formula::parse("keys(0.1, 7, -0.3)", &["t"]).unwrap();
    for (turns, value) in [(0.0, 0.1), (0.25, 3.55), (0.5, 7.0), (1.0, -0.3)] {
        assert_eq!(keys.evaluate(&[turns * 2.0 * PI]), value);
    }
    let values: Vec<_> = (0..100).map(|i| (i * i).to_string()).collect();
    let many = Formula::parse(&format!("keys({})", values.join(",")), &["t"]).unwrap();
    let allocations =
        allocation_counter::measure(|| assert_eq!(many.evaluate(&[2.0 * PI]), 9801.0));
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn errors_report_column_and_suggest_fix() {
    for (text, expected_column, expected_message) in [
        ("", 1, "is missing"),
        ("1+", 3, "is missing"),
        ("1/2x", 4, "`(1/2)x` or `1/(2x)`"),
        ("sin x/2", 6, "`sin(x/2)` or `sin(x)/2`"),
        ("e^2x", 4, "`e^(2x)`"),
        ("√2x", 3, "`√(2x)`"),
        ("sin⁻¹x", 1, "`asin(x)`"),
        ("π+\\int x", 3, "`\\int`"),
        (r"\frac{1}{2}+\frac{q}{2}", 19, "`q` is unknown"),
        (r"\left(\sin x/2\right)", 13, "`sin(x/2)`"),
        (r"1+\log x", 3, "`\\ln` or"),
        (r"\pi x^23", 6, "`x^{23}`"),
        (r"2\frac12", 2, "mixed number"),
        (r"\sqrt{x", 6, "no `}`"),
        ("1+np.sinc(x)", 3, "`sinc(pi*x)`"),
        ("\u{200b}1+sqr(x)", 4, "did you mean `sqrt`?"),
        ("sine(x)", 1, "did you mean `sin"),
        ("x2", 1, "`x^2` or `x*2`"),
        ("q", 1, "use `theta`, `x`, `y`"),
        ("2*(x", 3, "no `)`"),
        ("x)", 2, "closes nothing"),
        ("2 3", 3, "operator is missing"),
        ("1,5", 2, "decimals take a point"),
        ("atan2(x)", 1, "takes 2 arguments, not 1"),
        ("sin*2", 4, "needs an argument"),
        ("x<1", 2, "`where`"),
        ("1e999", 1, "too large"),
        ("x?", 2, "no meaning"),
    ] {
        let Err(Error::Formula { column, problem, .. }) = parse(text) else { panic!("{text}") };
        assert!(
            column == expected_column && problem.contains(expected_message),
            "{text}: {problem} at {column}"
        );
    }
}

#[test]
fn long_formulas_parse_but_deep_nesting_is_rejected() {
    assert_values(&[(&("1+".repeat(4000) + "x"), 4000.0 + X), (&("-".repeat(9000) + "x"), X)]);
    for opener in ["(", "x^", "sin ", "√", "|", "x^-", "sin^", "sin^(", "sin^√", "\\vec", "${"]
    {
        assert!(matches!(parse(&(opener.repeat(1900) + "x")), Err(Error::Formula { .. })));
    }
    assert!(matches!(parse(&"1".repeat(10_001)), Err(Error::Limit { .. })));
}

#[test]
fn constant_formulas_are_detected() {
    assert!(parse("2pi/sqrt(3)").unwrap().is_constant());
    assert!(!parse("2y").unwrap().is_constant());
}

#[test]
fn derivatives_match_finite_differences() {
    let calls = FUNCTIONS.iter().chain(&OVERRIDABLE_FUNCTIONS[..3]).map(|(names, function)| {
        let first = if names[0] == "acosh" { "2+x" } else { "x^2+0.1" };
        format!("{}({})", names[0], [first, "1/x-1", "3x"][..function.arity().0].join(","))
    });
    for text in calls.chain(["x sin x".into(), "max(x,2x)-min(1,x)".into()]) {
        let source = FormulaSource::new(&text).unwrap();
        let mut scope = Scope::new(&source);
        let x = scope.declare_variable("x");
        let value = scope.parse_expression(0..source.tokens.len()).unwrap();
        let [derivative] = scope.graph.differentiate([value], x);
        let tape = Tape::new(&scope.graph, [value, derivative], &[Some(x)]);
        let difference = (tape.evaluate(&[X + 1e-6])[0] - tape.evaluate(&[X - 1e-6])[0]) / 2e-6;
        assert!((tape.evaluate(&[X])[1] - difference).abs() < 1e-6, "{text}");
    }
}

#[test]
fn grids_and_batches_equal_single_points() {
    for text in ["sin(xy+t)+cos(z)y+xz/(2+yz)+xyz+sin(t)", "xy+yz+sin(y)", "y", "2", "t+z"] {
        let tape = Formula::parse(text, &["x", "y", "z", "t"]).unwrap().0;
        let axes =
            [9, 5, 4].map(|n| (0..n).map(|i| f64::from(i) / f64::from(n)).collect::<Vec<_>>());
        let points: Vec<_> =
            (0..180).map(|i| [axes[0][i % 9], axes[1][i / 9 % 5], axes[2][i / 45]]).collect();
        let expected: Vec<_> =
            points.iter().map(|&[x, y, z]| tape.evaluate(&[x, y, z, 0.3])).collect();
        assert_eq!(tape.evaluate_points(&points, 0.3), expected, "{text}");
        assert_eq!(GridEvaluator::new(tape, axes).evaluate(0.3), expected, "{text}");
    }
}

proptest! {
    #[test]
fn any_text_parses_or_reports_valid_column(text in "([-+*/^()|,.²√ xye0-2\n]|sin|max|\\\\frac|\\\\|[{}_]|np\\.){0,12}") {
        if let Err(error) = parse(&text) {
            let within = 1..=text.chars().count() + 1;
            let is_within = matches!(error, Error::Formula { column, .. } if within.contains(&column));
            prop_assert!(is_within);
        }
    }
}
