//! Decides which kind of plot a script describes, and compiles its formulas to an expression graph.

use std::f64::consts::{PI, TAU};

use super::analysis::{ParametricFunction, SurfaceAnalysis};
use super::bounds::Bounds;
use super::field::ScalarField;
use super::implicit::ImplicitSurface;
use super::parametric::ParametricSurface;
use super::script::{AXES, Equation, RangeDeclaration, Script, TokenRange};
use crate::error::invalid;
use crate::formula::{BinaryOp, FormulaSource, NodeId, Scope, TokenKind, UnaryOp};
use crate::import::inputs::Inputs;
use crate::{Error, Result};

#[derive(Debug)]
pub(super) enum PlotGeometry {
    Parametric(Box<ParametricSurface>, ParametricKind),
    Implicit(Box<ImplicitSurface>),
}

/// What a parametric surface or curve represents.
#[derive(Clone, Copy, Debug)]
pub(super) enum ParametricKind {
    /// A curve or a surface in space.
    Spatial,
    /// A curve in the xy plane.
    Planar,
    /// A planar curve on which y is a function of x.
    FunctionGraph,
    /// A height field. It is meshed at a normalised height, and z is then multiplied by the factor
    /// to restore the true height.
    HeightField(f64),
}

const PARAMETER_NAMES: [&str; 4] = ["u", "v", "theta", "phi"];

/// Half the default range of the axes of a height field or a function graph.
const DEFAULT_HALF_RANGE: f64 = 3.0;

/// The names of the radial coordinate.
const RADIUS_NAMES: [&str; 2] = ["r", "ρ"];

pub(super) fn compile_plot(source: &FormulaSource, inputs: &mut Inputs) -> Result<PlotGeometry> {
    let mut script = Script::new(source)?;
    if let Some(radius) = find_polar_radius(source, &script) {
        let mut compiler = PlotCompiler::new(source, &script);
        let geometry = compiler.compile_polar(radius)?;
        compiler.report_diagnostics(inputs);
        return Ok(geometry);
    }
    let coordinates = AXES.iter().filter(|axis| script.find_definition(axis).is_some()).count();
    let equation = if coordinates >= 2 && script.equations.is_empty() {
        None
    } else {
        Some(take_equation(source, &mut script)?)
    };
    // Name bindings depend on the kind of plot, so each attempt needs a new compiler.
    let mut compiler = PlotCompiler::new(source, &script);
    let first_attempt = match &equation {
        None => compiler.compile_parametric(&PARAMETER_NAMES)?,
        Some(equation) => {
            let dependent_axis = PlotCompiler::new(source, &script).find_dependent_axis(equation);
            match (dependent_axis, &equation.right) {
                (Some(axis), Some(value)) => {
                    Some(compiler.compile_function_graph(axis, value.clone())?)
                }
                _ => compiler.compile_implicit(equation)?,
            }
        }
    };
    if first_attempt.is_none() {
        compiler = PlotCompiler::new(source, &script);
    }
    let geometry = match (first_attempt, &equation) {
        (Some(geometry), _) => geometry,
        (None, Some(equation)) => compiler.compile_height_field(equation)?,
        (None, None) => compiler.compile_parametric(&["t"])?.ok_or_else(|| {
            invalid!("nothing to draw: the formula gives a single point, as it has no `u` or `v`")
        })?,
    };
    compiler.report_diagnostics(inputs);
    Ok(geometry)
}

/// Returns the name of the radius, if the script defines its shape by that alone.
fn find_polar_radius(source: &FormulaSource, script: &Script) -> Option<&'static str> {
    let radius = RADIUS_NAMES.into_iter().find(|name| script.find_definition(name).is_some())?;
    let has_cartesian_definition = script.definitions.iter().any(|definition| {
        let mut names =
            source.tokens[definition.head.clone()].iter().filter_map(|token| token.name());
        names.any(|name| name.contains(['x', 'y', 'z'])) || AXES.contains(&definition.name)
    });
    (script.equations.is_empty() && !has_cartesian_definition).then_some(radius)
}

/// Returns the power of two that divides a height field's z to give a moderate aspect ratio.
fn choose_height_factor(bounds: Bounds) -> f64 {
    let size = bounds.size();
    let aspect_ratio = size.z / size.x.max(size.y);
    // A surface that is flat except for rounding error is not scaled.
    let is_flat = size.z <= 1e-12 * bounds.center().z.abs().max(1.0);
    if is_flat || (0.2..=1.5).contains(&aspect_ratio) {
        return 1.0;
    }
    libm::scalbn(1.0, libm::ilogb(aspect_ratio / 0.4))
}

/// Removes and returns the one statement that defines the shape.
fn take_equation(source: &FormulaSource, script: &mut Script) -> Result<Equation> {
    let mut equations: Vec<_> = script.equations.drain(..).collect();
    let mut names = AXES.to_vec();
    if equations.is_empty() && AXES.iter().all(|axis| script.find_definition(axis).is_none()) {
        // `f(x, y) = ...` and `xyz = 1` were parsed as definitions.
        let is_product = |name: &str| name.contains(['x', 'y', 'z']);
        let mut definitions = script.definitions.iter();
        let shape =
            definitions.find(|definition| definition.head.len() > 1 || is_product(definition.name));
        names.extend(shape.map(|definition| definition.name));
    }
    for definition in names.into_iter().filter_map(|name| script.take_definition(name)) {
        let name = definition.head.start..definition.head.start + 1;
        equations.push(if definition.head.len() > 1 && !AXES.contains(&definition.name) {
            Equation { left: definition.body, right: None }
        } else {
            Equation { left: name, right: Some(definition.body) }
        });
    }
    equations.sort_by_key(|equation| equation.left.start);
    if let Some(second) = equations.get(1) {
        let message = "this is a second shape: give one equation, or each of `x=`, `y=` and `z=`";
        return Err(source.error(second.left.start, message));
    }
    let message = "this gives no shape: write one such as `z=sin(xy)` or `x^2+y^2+z^2=1`";
    equations.pop().ok_or_else(|| source.error(0, message))
}

/// A name that varies over a range.
#[derive(Clone, Copy)]
struct Parameter<'a> {
    name: &'a str,
    /// A graph variable from 0 to 1. The parameter's value is a linear function of it.
    variable: NodeId,
}

struct PlotCompiler<'a> {
    script: &'a Script<'a>,
    scope: Scope<'a>,
    time: NodeId,
    /// The ranges that were assumed, in formula syntax.
    assumed_ranges: Vec<String>,
}

impl<'a> PlotCompiler<'a> {
    fn new(source: &'a FormulaSource, script: &'a Script<'a>) -> Self {
        let mut scope = Scope::new(source);
        let time = scope.declare_variable("t");
        for definition in &script.definitions {
            let parameters = definition.head.start + 1..definition.head.end;
            scope.define(definition.name, parameters, definition.body.clone());
        }
        Self { script, scope, time, assumed_ranges: Vec::new() }
    }

    fn error(&self, token: usize, message: impl Into<String>) -> Error {
        self.scope.source.error(token, message)
    }

    /// Compiles a surface or curve, or returns `None` if it has no parameter. Each of
    /// `implicit_names` is a parameter even without a declared range.
    fn compile_parametric(&mut self, implicit_names: &[&'a str]) -> Result<Option<PlotGeometry>> {
        let script = self.script;
        let is_free = |name: &&str| {
            script.find_definition(name).is_none() && script.find_range(name).is_none()
        };
        let mut parameters: Vec<_> = implicit_names
            .iter()
            .copied()
            .filter(is_free)
            .map(|name| self.bind_default_range(name, [0.0, TAU]))
            .collect();
        for range in script.ranges.iter().filter(|range| !AXES.contains(&range.name)) {
            parameters.push(self.bind_declared_range(range)?);
        }
        let mut position = [self.scope.graph.constant(0.0); 3];
        for (coordinate, axis) in position.iter_mut().zip(AXES) {
            if script.find_definition(axis).is_some() {
                *coordinate = self.scope.resolve_name(axis, 0)?;
            }
        }
        let condition = self.build_condition(&position, &[0, 1, 2])?;
        let used = self.scope.graph.find_dependencies(&[&position[..], &[condition]].concat());
        parameters.retain(|parameter| used[parameter.variable]);
        parameters.sort_by_key(|parameter| {
            PARAMETER_NAMES.iter().position(|&name| name == parameter.name)
        });
        let variables = match parameters[..] {
            [] => return Ok(None),
            [u] => [Some(u.variable), None],
            [u, v] => [Some(u.variable), Some(v.variable)],
            _ => {
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
                let names = names.join("`, `");
                return Err(invalid!(
                    "`{names}` are too many parameters: give all but two a value"
                ));
            }
        };
        let assumed_ranges =
            parameters.iter().filter(|parameter| script.find_range(parameter.name).is_none());
        self.assumed_ranges
            .extend(assumed_ranges.map(|parameter| format!("{}=0..tau", parameter.name)));
        let surface = self.build_surface(position, condition, variables)?;
        let is_planar = surface.is_curve() && script.find_definition("z").is_none();
        Ok(Some(PlotGeometry::Parametric(
            surface,
            if is_planar { ParametricKind::Planar } else { ParametricKind::Spatial },
        )))
    }

    /// Binds `name` to its declared range, or else to `endpoints`, which `default_text` describes.
    fn bind_range_or_default(
        &mut self,
        name: &'a str,
        endpoints: [f64; 2],
        default_text: &str,
    ) -> Result<Parameter<'a>> {
        if let Some(range) = self.script.find_range(name) {
            return self.bind_declared_range(range);
        }
        self.assumed_ranges.push(format!("{name}={default_text}"));
        Ok(self.bind_default_range(name, endpoints))
    }

    /// Binds `axis` as an independent coordinate, and returns its value and its graph variable.
    fn bind_axis(&mut self, axis: usize) -> Result<(NodeId, Option<NodeId>)> {
        let half_range = DEFAULT_HALF_RANGE;
        let parameter = self.bind_range_or_default(
            AXES[axis],
            [-half_range, half_range],
            &format!("-{half_range}..{half_range}"),
        )?;
        Ok((self.scope.resolve_name(AXES[axis], 0)?, Some(parameter.variable)))
    }

    /// Returns the axis on the left, if `equation` is `y = f(x)` or `x = f(y)` and z is not used.
    fn find_dependent_axis(&mut self, equation: &Equation) -> Option<usize> {
        let [left] = &self.scope.source.tokens[equation.left.clone()] else { return None };
        let axis = (0..2).find(|&axis| left.kind == TokenKind::Name(AXES[axis].into()))?;
        let axes = AXES.map(|name| self.scope.declare_variable(name));
        let value = self.scope.parse_expression(equation.right.clone()?).ok()?;
        let condition = self.build_condition(&axes, &[]).ok()?;
        let used = self.scope.graph.find_dependencies(&[value]);
        let used_by_condition = self.scope.graph.find_dependencies(&[condition]);
        let has_only_planar_ranges =
            self.script.ranges.iter().all(|range| AXES[..2].contains(&range.name));
        let is_function = used[axes[1 - axis]] && !used[axes[axis]] && !used[axes[2]];
        (has_only_planar_ranges && is_function && !used_by_condition[axes[2]]).then_some(axis)
    }

    /// Compiles the curve on which coordinate `axis`, x or y, is a function of the other.
    fn compile_function_graph(&mut self, axis: usize, value: TokenRange) -> Result<PlotGeometry> {
        let mut position = [self.scope.graph.constant(0.0); 3];
        let (independent, variable) = self.bind_axis(1 - axis)?;
        position[1 - axis] = independent;
        position[axis] = self.scope.parse_expression(value)?;
        self.scope.bind(AXES[axis], position[axis]);
        let condition = self.build_condition(&position, &[axis])?;
        let kind = if axis == 1 { ParametricKind::FunctionGraph } else { ParametricKind::Planar };
        Ok(PlotGeometry::Parametric(
            self.build_surface(position, condition, [variable, None])?,
            kind,
        ))
    }

    /// Compiles a polar curve if `radius` depends on one angle, or a spherical surface if it
    /// depends on two. In the latter, theta is measured from the z axis.
    fn compile_polar(&mut self, radius: &str) -> Result<PlotGeometry> {
        let [has_theta, has_phi] = ["theta", "phi"].map(|angle| {
            let mut tokens = self.scope.source.tokens.iter();
            self.script.find_definition(angle).is_none()
                && tokens.any(|token| token.name().is_some_and(|name| name.contains(angle)))
        });
        let is_known = |name| AXES.contains(&name) || ["theta", "phi"].contains(&name);
        if let Some(invalid) = self.script.ranges.iter().find(|range| !is_known(range.name)) {
            return Err(
                self.error(invalid.name_token, "the angles of a polar shape are `theta` and `phi`")
            );
        }
        let azimuth_name = if has_phi { "phi" } else { "theta" };
        let polar_variable =
            (has_theta && has_phi).then(|| self.bind_range_or_default("theta", [0.0, PI], "0..pi"));
        let polar_variable = polar_variable.transpose()?.map(|parameter| parameter.variable);
        let azimuth_variable =
            self.bind_range_or_default(azimuth_name, [0.0, TAU], "0..tau")?.variable;
        let mut planar_radius = self.scope.resolve_name(radius, 0)?;
        let mut z = self.scope.graph.constant(0.0);
        if polar_variable.is_some() {
            [z, planar_radius] = self.polar_to_cartesian(planar_radius, "theta")?;
        }
        let [x, y] = self.polar_to_cartesian(planar_radius, azimuth_name)?;
        for (name, value) in AXES.into_iter().zip([x, y, z]) {
            self.scope.bind(name, value);
        }
        let condition = self.build_condition(&[x, y, z], &[0, 1, 2])?;
        let (variables, kind) = match polar_variable {
            Some(_) => ([polar_variable, Some(azimuth_variable)], ParametricKind::Spatial),
            None => ([Some(azimuth_variable), None], ParametricKind::Planar),
        };
        Ok(PlotGeometry::Parametric(self.build_surface([x, y, z], condition, variables)?, kind))
    }

    /// Returns `length` times the cosine and the sine of the variable named `angle`.
    fn polar_to_cartesian(&mut self, length: NodeId, angle: &str) -> Result<[NodeId; 2]> {
        let angle = self.scope.resolve_name(angle, 0)?;
        Ok([UnaryOp::Cos, UnaryOp::Sin].map(|op| {
            let ratio = self.scope.graph.unary(op, angle);
            self.scope.graph.binary(BinaryOp::Mul, length, ratio)
        }))
    }

    fn analyze_surface(
        &mut self,
        position: [NodeId; 3],
        condition: NodeId,
        [u, v]: [Option<NodeId>; 2],
    ) -> Result<SurfaceAnalysis> {
        SurfaceAnalysis::new(ParametricFunction::new(
            &mut self.scope.graph,
            position,
            condition,
            [u, v, None, Some(self.time)],
        ))
    }

    fn build_surface(
        &mut self,
        position: [NodeId; 3],
        condition: NodeId,
        variables: [Option<NodeId>; 2],
    ) -> Result<Box<ParametricSurface>> {
        ParametricSurface::new(self.analyze_surface(position, condition, variables)?).map(Box::new)
    }

    fn compile_height_field(&mut self, equation: &Equation) -> Result<PlotGeometry> {
        let (x, u) = self.bind_axis(0)?;
        let (y, v) = self.bind_axis(1)?;
        self.bind_polar(x, y);
        let z =
            self.scope.parse_expression(equation.right.clone().unwrap_or(equation.left.clone()))?;
        self.scope.bind("z", z);
        let condition = self.build_condition(&[x, y, z], &[2])?;
        let mut analysis = self.analyze_surface([x, y, z], condition, [u, v])?;
        let height = analysis.bounds.size().z;
        if height >= 1e30 {
            return Err(invalid!("the shape is {height:.0e} tall: scale it, or narrow its ranges"));
        }
        let factor = choose_height_factor(analysis.bounds);
        if factor != 1.0 {
            let z = self.scope.graph.binary_with_constant(1.0 / factor, BinaryOp::Mul, z);
            analysis = self.analyze_surface([x, y, z], condition, [u, v])?;
        }
        Ok(PlotGeometry::Parametric(
            Box::new(ParametricSurface::new(analysis)?),
            ParametricKind::HeightField(factor),
        ))
    }

    /// Compiles an implicit surface, or returns `None` if `equation` is a height field.
    fn compile_implicit(&mut self, equation: &Equation) -> Result<Option<PlotGeometry>> {
        if let Some(invalid) = self.script.ranges.iter().find(|range| !AXES.contains(&range.name)) {
            return Err(
                self.error(invalid.name_token, "only `x`, `y` and `z` have ranges in an equation")
            );
        }
        let axes = AXES.map(|name| self.scope.declare_variable(name));
        let left = &self.scope.source.tokens[equation.left.clone()];
        let is_z = matches!(left, [only] if only.kind == TokenKind::Name("z".into()));
        let may_be_height = is_z || equation.right.is_none();
        if may_be_height {
            self.bind_polar(axes[0], axes[1]);
        }
        let unknown = PARAMETER_NAMES[..2].iter().filter(|name| !self.scope.is_defined(name));
        let unknown: Vec<_> = unknown.collect();
        let undefined_parameters: Vec<_> =
            unknown.into_iter().map(|name| self.scope.declare_variable(name)).collect();
        let mut sides = vec![self.scope.parse_expression(equation.left.clone())?];
        if let Some(right) = &equation.right {
            sides.push(self.scope.parse_expression(right.clone())?);
        }
        let value = self.scope.graph.fold(BinaryOp::Sub, &sides);
        let condition = self.build_condition(&axes, &[])?;
        let used = self.scope.graph.find_dependencies(&[value, condition]);
        if undefined_parameters.iter().any(|&invalid| used[invalid]) {
            let message = "with `u` or `v`, give each coordinate, as in `x=cos(u); y=sin(u); z=v`";
            return Err(self.error(equation.left.start, message));
        }
        if may_be_height && !self.scope.graph.find_dependencies(&sides[sides.len() - 1..])[axes[2]]
        {
            return Ok(None);
        }
        let mut ranges = [None; 3];
        for (range, name) in ranges.iter_mut().zip(AXES) {
            let Some(declaration) = self.script.find_range(name) else { continue };
            let [Some(from), Some(to)] =
                self.parse_endpoints(declaration)?.map(|id| self.scope.graph.constant_value(id))
            else {
                return Err(self
                    .error(declaration.name_token, "this range must be fixed; `where` may vary"));
            };
            *range = Some([from.min(to), from.max(to)]);
        }
        let field = ScalarField::new(&mut self.scope.graph, value, condition, axes, self.time);
        let (implicit, assumed_half_ranges) = ImplicitSurface::new(field, ranges)?;
        for (name, half_range) in AXES.iter().zip(assumed_half_ranges) {
            self.assumed_ranges
                .extend(half_range.map(|half_range| {
                    format!("{name}=-{0}..{0}", format_three_digits(half_range))
                }));
        }
        Ok(Some(PlotGeometry::Implicit(Box::new(implicit))))
    }

    /// Binds `r` and `theta` to the polar coordinates of `(x, y)`, unless they are already defined.
    fn bind_polar(&mut self, x: NodeId, y: NodeId) {
        let graph = &mut self.scope.graph;
        for (name, value) in
            [("r", graph.hypot(&[x, y])), ("theta", graph.binary(BinaryOp::Atan2, y, x))]
        {
            if !self.scope.is_defined(name) {
                self.scope.bind(name, value);
            }
        }
    }

    fn parse_endpoints(&mut self, range: &RangeDeclaration) -> Result<[NodeId; 2]> {
        let [from, to] = range.endpoints.clone().map(|end| self.scope.parse_expression(end));
        let endpoints = [from?, to?];
        let is_infinite = |&end: &NodeId| {
            self.scope.graph.constant_value(end).is_some_and(|end| !end.is_finite())
        };
        if endpoints[0] == endpoints[1] || endpoints.iter().any(is_infinite) {
            return Err(self.error(range.name_token, "a range needs two different, finite ends"));
        }
        Ok(endpoints)
    }

    fn bind_declared_range(&mut self, range: &RangeDeclaration<'a>) -> Result<Parameter<'a>> {
        if self.script.find_definition(range.name).is_some() {
            return Err(
                self.error(range.name_token, format!("`{}` has a value and a range", range.name))
            );
        }
        let endpoints = self.parse_endpoints(range)?;
        Ok(self.bind_parameter(range.name, endpoints))
    }

    fn bind_default_range(&mut self, name: &'a str, endpoints: [f64; 2]) -> Parameter<'a> {
        let endpoints = endpoints.map(|end| self.scope.graph.constant(end));
        self.bind_parameter(name, endpoints)
    }

    fn bind_parameter(&mut self, name: &'a str, [from, to]: [NodeId; 2]) -> Parameter<'a> {
        let graph = &mut self.scope.graph;
        let variable = graph.variable();
        let length = graph.binary(BinaryOp::Sub, to, from);
        let offset = graph.binary(BinaryOp::Mul, length, variable);
        let value = graph.binary(BinaryOp::Add, from, offset);
        self.scope.bind(name, value);
        Parameter { name, variable }
    }

    /// Builds the expression that is positive where the shape is visible, from `where` and the
    /// ranges of `computed_axes`.
    fn build_condition(
        &mut self,
        position: &[NodeId; 3],
        computed_axes: &[usize],
    ) -> Result<NodeId> {
        let mut margins = Vec::new();
        for definition in
            self.script.definitions.iter().filter(|definition| definition.name == "where")
        {
            margins.push(self.scope.parse_condition(definition.body.clone())?);
        }
        for (name, coordinate) in computed_axes.iter().map(|&axis| (AXES[axis], position[axis])) {
            let Some(range) = self.script.find_range(name) else { continue };
            let [from, to] = self.parse_endpoints(range)?;
            let graph = &mut self.scope.graph;
            let sides = [[coordinate, from], [to, coordinate]]
                .map(|operands| graph.fold(BinaryOp::Sub, &operands));
            // The added epsilon keeps a surface that is tangent to an end of the range.
            let between = graph.fold(BinaryOp::Mul, &sides);
            margins.push(graph.binary_with_constant(f64::MIN_POSITIVE, BinaryOp::Add, between));
        }
        let graph = &mut self.scope.graph;
        Ok(if margins.is_empty() {
            graph.constant(1.0)
        } else {
            graph.fold(BinaryOp::And, &margins)
        })
    }

    fn report_diagnostics(self, inputs: &mut Inputs) {
        for name in self.script.definitions.iter().map(|definition| definition.name) {
            if name != "where" && self.scope.is_unused(name) {
                inputs.warnings.push(format!("the formula defines `{name}` and does not use it"));
            }
        }
        if !self.assumed_ranges.is_empty() {
            inputs.notes.push(format!("assumed {}", self.assumed_ranges.join("; ")));
        }
    }
}

/// Formats `value` to three significant digits.
fn format_three_digits(value: f64) -> String {
    let rounded = crate::mesh::round_to_significant_digits(value, 3);
    if rounded.abs() < 1e6 { rounded.to_string() } else { format!("{rounded:e}") }
}
