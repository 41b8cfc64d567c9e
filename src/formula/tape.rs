//! Compiles an expression graph to a *tape*, a flat list of instructions, and evaluates it over
//! rows of values.
//!
//! Each instruction records the variables that it depends on, and runs only when those change. Over
//! a grid, `cos(u)` runs for the first row only, `cos(v)` once for each row, and neither runs again
//! for the next frame. A grid's *rows* run along its first axis, and its *layers* are stacked along
//! the third.

use std::array;

use super::graph::{ExpressionGraph, Node, NodeId};

/// The index of time among a tape's variables. The preceding ones are the axes of a grid.
const TIME_VARIABLE: usize = 3;

/// The number of points evaluated together, chosen so that every instruction's row stays in cache.
const BATCH_SIZE: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Instruction {
    node: Node,
    /// A bit for each variable that the result depends on.
    dependency_mask: u64,
}

impl Instruction {
    fn depends_on(self, variable: usize) -> bool {
        self.dependency_mask >> variable & 1 == 1
    }

    /// Computes `output` from the operands' rows. The caller fills the row of a variable.
    #[inline]
    fn execute<'a>(self, output: &mut [f64], row: impl Fn(NodeId) -> &'a [f64]) {
        match self.node {
            Node::Constant(bits) => output.fill(f64::from_bits(bits)),
            Node::Variable(_) => {}
            Node::Unary(op, a) => op.apply(output, row(a)),
            Node::Binary(op, a, b) => op.apply(output, row(a), row(b)),
        }
    }
}

/// A compiled program with `N` outputs.
#[derive(Clone, Debug)]
pub(crate) struct Tape<const N: usize> {
    instructions: Vec<Instruction>,
    outputs: [NodeId; N],
}

impl<const N: usize> Tape<N> {
    /// Compiles `outputs`. For `evaluate_points` and `GridEvaluator`, `variables` are three axes
    /// and then time. A graph variable that is not in `variables` evaluates to zero.
    pub fn new(
        graph: &ExpressionGraph,
        outputs: [NodeId; N],
        variables: &[Option<NodeId>],
    ) -> Self {
        let mut instructions: Vec<Instruction> = Vec::new();
        let mut slots = Vec::with_capacity(graph.nodes.len());
        for (id, is_used) in graph.find_dependencies(&outputs).into_iter().enumerate() {
            slots.push(instructions.len());
            if !is_used {
                continue;
            }
            let node = match graph.nodes[id] {
                Node::Variable(_) => {
                    let index = variables.iter().position(|&variable| variable == Some(id));
                    index.map_or(Node::Constant(0), Node::Variable)
                }
                Node::Unary(op, a) => Node::Unary(op, slots[a]),
                Node::Binary(op, a, b) => Node::Binary(op, slots[a], slots[b]),
                number @ Node::Constant(_) => number,
            };
            let own_mask = if let Node::Variable(index) = node { 1 << index } else { 0 };
            let dependency_mask =
                node.operands().fold(own_mask, |mask, a| mask | instructions[a].dependency_mask);
            instructions.push(Instruction { node, dependency_mask });
        }
        Self { instructions, outputs: outputs.map(|id| slots[id]) }
    }

    /// The number of instructions, as a measure of the cost of one point.
    pub fn cost(&self) -> usize {
        self.instructions.len()
    }

    pub fn is_constant(&self) -> bool {
        self.instructions.iter().all(|instruction| instruction.dependency_mask == 0)
    }

    pub fn depends_on(&self, variable: usize) -> bool {
        self.instructions.iter().any(|instruction| instruction.depends_on(variable))
    }

    pub fn is_time_dependent(&self) -> bool {
        self.depends_on(TIME_VARIABLE)
    }

    pub fn evaluate(&self, variables: &[f64]) -> [f64; N] {
        // Poses are evaluated here on every frame, so short tapes use the stack and do not
        // allocate.
        match self.instructions.len() {
            ..=128 => self.evaluate_with_registers(variables, &mut [0.0; 128]),
            129..=2048 => self.evaluate_with_registers(variables, &mut [0.0; 2048]),
            len => self.evaluate_with_registers(variables, &mut vec![0.0; len]),
        }
    }

    fn evaluate_with_registers(&self, variables: &[f64], values: &mut [f64]) -> [f64; N] {
        for (id, instruction) in self.instructions.iter().enumerate() {
            let mut value =
                [if let Node::Variable(i) = instruction.node { variables[i] } else { 0.0 }];
            instruction.execute(&mut value, |a| &values[a..=a]);
            values[id] = value[0];
        }
        self.outputs.map(|output| values[output])
    }

    pub fn evaluate_points(&self, points: &[[f64; 3]], t: f64) -> Vec<[f64; N]> {
        let mut results = Vec::with_capacity(points.len());
        let width = points.len().min(BATCH_SIZE);
        let mut rows = vec![0.0; self.instructions.len() * width];
        let varies_by_point =
            |id: NodeId| self.instructions[id].dependency_mask & !(1 << TIME_VARIABLE) != 0;
        for batch in points.chunks(BATCH_SIZE) {
            let get_row_range = |id: NodeId| {
                id * width..id * width + if varies_by_point(id) { batch.len() } else { 1 }
            };
            for (id, instruction) in self.instructions.iter().enumerate() {
                let (earlier, rest) = rows.split_at_mut(id * width);
                let output = &mut rest[..get_row_range(id).len()];
                match instruction.node {
                    _ if !varies_by_point(id) && !results.is_empty() => {}
                    Node::Variable(TIME_VARIABLE) => output.fill(t),
                    Node::Variable(i) => {
                        output.iter_mut().zip(batch).for_each(|(output, point)| *output = point[i]);
                    }
                    _ => instruction.execute(output, |a| &earlier[get_row_range(a)]),
                }
            }
            append_results(
                &mut results,
                self.outputs.map(|id| &rows[get_row_range(id)]),
                batch.len(),
            );
        }
        results
    }
}

/// Appends `count` results, transposing one row for each output. A row of length 1 is broadcast.
fn append_results<const N: usize>(results: &mut Vec<[f64; N]>, rows: [&[f64]; N], count: usize) {
    let start = results.len();
    results.resize(start + count, array::from_fn(|output| rows[output][0]));
    for (output, row) in rows.into_iter().enumerate() {
        results[start..].iter_mut().zip(row).for_each(|(result, &value)| result[output] = value);
    }
}

/// The storage of one instruction's results. It spans only the axes along which they are reused.
#[derive(Clone, Copy, Debug)]
struct TableLayout {
    width: usize,
    strides: [usize; 2],
    len: usize,
}

impl TableLayout {
    /// `is_cached` is whether the results are kept for later frames, which needs all of them.
    fn new(instruction: Instruction, axes: &[Vec<f64>; 3], is_cached: bool) -> Self {
        let [width, rows, layers] =
            [0, 1, 2].map(|axis| if instruction.depends_on(axis) { axes[axis].len() } else { 1 });
        let rows = if is_cached || layers < axes[2].len() { rows } else { 1 };
        let layers = if is_cached { layers } else { 1 };
        let strides = [width * usize::from(rows > 1), width * rows * usize::from(layers > 1)];
        Self { width, strides, len: width * rows * layers }
    }

    /// Returns the range of row `j` of layer `k`.
    fn row(self, [j, k]: [usize; 2]) -> std::ops::Range<usize> {
        let start = j * self.strides[0] + k * self.strides[1];
        start..start + self.width
    }
}

/// Evaluates a tape over a fixed grid, with the time-independent instructions precomputed.
#[derive(Debug)]
pub(crate) struct GridEvaluator<const N: usize> {
    pub tape: Tape<N>,
    /// The coordinates along each axis. An unused axis has a single one.
    pub axes: [Vec<f64>; 3],
    layouts: Vec<TableLayout>,
    /// Whether each instruction runs on every frame. All do if the tape is time-independent, since
    /// there is then only one frame.
    is_per_frame: Vec<bool>,
    /// The result tables of the other instructions.
    precomputed: Vec<Vec<f64>>,
}

impl<const N: usize> GridEvaluator<N> {
    pub fn new(tape: Tape<N>, axes: [Vec<f64>; 3]) -> Self {
        let is_static = !tape.is_time_dependent();
        let is_per_frame: Vec<_> = tape
            .instructions
            .iter()
            .map(|instruction| is_static || instruction.depends_on(TIME_VARIABLE))
            .collect();
        let mut is_cached = vec![false; is_per_frame.len()];
        let per_frame_instructions =
            tape.instructions.iter().zip(&is_per_frame).filter(|(_, is_per_frame)| **is_per_frame);
        for id in per_frame_instructions
            .flat_map(|(instruction, _)| instruction.node.operands())
            .chain(tape.outputs)
        {
            is_cached[id] = !is_per_frame[id];
        }
        let layouts = tape
            .instructions
            .iter()
            .zip(is_cached)
            .map(|(&instruction, is_cached)| TableLayout::new(instruction, &axes, is_cached))
            .collect();
        let mut grid = Self { tape, axes, layouts, is_per_frame, precomputed: Vec::new() };
        grid.precomputed = grid.run_pass(false, 0.0, |_, _| {});
        grid
    }

    /// Returns the outputs at every grid point for time `t`, with the first axis varying fastest.
    pub fn evaluate(&self, t: f64) -> Vec<[f64; N]> {
        let mut results = Vec::with_capacity(self.axes.iter().map(Vec::len).product());
        self.run_pass(true, t, |tables, row| {
            let rows = self.tape.outputs.map(|id| {
                let tables = if self.is_per_frame[id] { tables } else { &self.precomputed };
                &tables[id][self.layouts[id].row(row)]
            });
            append_results(&mut results, rows, self.axes[0].len());
        });
        results
    }

    /// Runs the per-frame instructions, or else the others, row by row, and returns their tables.
    fn run_pass(
        &self,
        is_per_frame: bool,
        t: f64,
        mut after_row: impl FnMut(&[Vec<f64>], [usize; 2]),
    ) -> Vec<Vec<f64>> {
        let instructions = &self.tape.instructions;
        let mut tables: Vec<_> = (0..instructions.len())
            .map(|id| {
                let len =
                    if self.is_per_frame[id] == is_per_frame { self.layouts[id].len } else { 0 };
                vec![0.0; len]
            })
            .collect();
        // The instructions to run for a row, indexed by two bits: whether it is past the first row,
        // and whether it is past the first layer.
        let schedules: [Vec<NodeId>; 4] = array::from_fn(|advanced_axes| {
            let changed = (advanced_axes as u64) << 1;
            let is_scheduled = |&id: &NodeId| {
                self.is_per_frame[id] == is_per_frame
                    && instructions[id].dependency_mask & changed == changed
            };
            (0..instructions.len()).filter(is_scheduled).collect()
        });
        for k in 0..self.axes[2].len() {
            for j in 0..self.axes[1].len() {
                for &id in &schedules[usize::from(j > 0) + 2 * usize::from(k > 0)] {
                    let (earlier, rest) = tables.split_at_mut(id);
                    let output = &mut rest[0][self.layouts[id].row([j, k])];
                    match instructions[id].node {
                        Node::Variable(0) => output.copy_from_slice(&self.axes[0]),
                        Node::Variable(1) => output.fill(self.axes[1][j]),
                        Node::Variable(2) => output.fill(self.axes[2][k]),
                        Node::Variable(_) => output.fill(t),
                        _ => instructions[id].execute(output, |a| {
                            let table = if self.is_per_frame[a] == is_per_frame {
                                &earlier[a]
                            } else {
                                &self.precomputed[a]
                            };
                            &table[self.layouts[a].row([j, k])]
                        }),
                    }
                }
                after_row(&tables, [j, k]);
            }
        }
        tables
    }
}
