//! Collects the straight lines that a page draws, which show where the cells of a table end.

use std::mem::take;

use super::allowance::{Allowance, Cost};
use super::operations::Operation;
use super::syntax::{Token, number};

const TRACED_OPERATION: Cost = Cost::time(250);
const KEPT_RULE: Cost = Cost::new(2000, 12, 0);
/// A page with more steps or lines than these is a drawing.
const STEP_LIMIT: usize = 30_000;
const RULE_LIMIT: usize = 250;
/// In points. A filled shape this thin is a line, and lines this close are one.
pub const THICKNESS: f32 = 2.5;
const SHORTEST: f32 = 6.0;

type Point = [f32; 2];

/// A line that stands `at` one coordinate, and runs `from` and `to` in the other.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl Rule {
    pub fn reaches(&self, place: f32) -> bool {
        (self.from - THICKNESS..=self.to + THICKNESS).contains(&place)
    }

    fn mirrored(self) -> Self {
        Self { at: self.at, from: -self.to, to: -self.from }
    }

    fn opposite(self) -> Self {
        Self { at: -self.at, ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub across: Vec<Rule>,
    pub down: Vec<Rule>,
}

impl Rules {
    /// As the library turns a page whose text runs upwards or downwards.
    pub fn turned(self, runs_upwards: bool) -> Self {
        let map = |rules: Vec<Rule>, turn: fn(Rule) -> Rule| rules.into_iter().map(turn).collect();
        match runs_upwards {
            true => Self { across: map(self.down, Rule::opposite), down: map(self.across, Rule::mirrored) },
            false => Self { across: map(self.down, Rule::mirrored), down: map(self.across, Rule::opposite) },
        }
    }

    /// Whether a line runs down between these two places on a baseline.
    pub fn divides(&self, left: f32, right: f32, y: f32) -> bool {
        self.down.iter().any(|rule| rule.at > left && rule.at < right && rule.reaches(y))
    }

    fn add(&mut self, [x, y]: Point, [other_x, other_y]: Point) {
        let (width, height) = ((x - other_x).abs(), (y - other_y).abs());
        if height <= THICKNESS && width > height {
            self.across.push(Rule { at: y.midpoint(other_y), from: x.min(other_x), to: x.max(other_x) });
        } else if width <= THICKNESS && height > width {
            self.down.push(Rule { at: x.midpoint(other_x), from: y.min(other_y), to: y.max(other_y) });
        }
    }
}

pub struct Tracer {
    matrix: [f32; 6],
    saved: Vec<[f32; 6]>,
    /// The corners of each shape of the open path. A curved one has none.
    path: Vec<Vec<Point>>,
    steps: usize,
    rules: Rules,
}

impl Tracer {
    /// Places are measured from `origin`, the corner of the page.
    pub fn new([x, y]: Point) -> Self {
        let (saved, path, rules) = Default::default();
        Self { matrix: [1.0, 0.0, 0.0, 1.0, -x, -y], saved, path, steps: 0, rules }
    }

    pub fn trace(&mut self, operation: Operation, allowance: &Allowance) {
        if self.steps > STEP_LIMIT {
            return;
        }
        match operation.operator {
            b"q" => self.saved.push(self.matrix),
            b"Q" => self.matrix = self.saved.pop().unwrap_or(self.matrix),
            b"cm" | b"m" | b"l" | b"re" => {
                allowance.spend(TRACED_OPERATION);
                self.follow(operation);
            }
            b"h" => self.close(),
            b"c" | b"v" | b"y" => self.path.last_mut().into_iter().for_each(Vec::clear),
            b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" => {
                if matches!(operation.operator, [b's' | b'b', ..]) {
                    self.close();
                }
                for [from, to] in take(&mut self.path).iter().flat_map(|shape| shape.array_windows()) {
                    self.rules.add(*from, *to);
                }
            }
            b"f" | b"F" | b"f*" => {
                for shape in take(&mut self.path) {
                    let corner = |pick: fn(f32, f32) -> f32| {
                        shape
                            .iter()
                            .copied()
                            .reduce(|[x, y], [other_x, other_y]| [pick(x, other_x), pick(y, other_y)])
                    };
                    if let Some((from, to)) = corner(f32::min).zip(corner(f32::max)) {
                        self.rules.add(from, to);
                    }
                }
            }
            b"n" => self.path.clear(),
            _ => return,
        }
        self.steps += 1;
    }

    fn follow(&mut self, operation: Operation) {
        let mut tokens = operation.tokens();
        let [a, b, c, d, e, f] = [(); 6]
            .map(|()| if let Some(Token::Number(digits)) = tokens.next() { number(digits) } else { 0.0 });
        let [g, h, i, j, k, l] = self.matrix;
        let place = |[x, y]: Point| [x * g + y * i + k, x * h + y * j + l];
        match operation.operator {
            b"cm" => {
                let [x, y] = place([e, f]);
                self.matrix = [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, x, y];
            }
            b"re" => {
                self.path.push([[a, b], [a + c, b], [a + c, b + d], [a, b + d], [a, b]].map(place).into())
            }
            b"m" => self.path.push(vec![place([a, b])]),
            _ => self.path.last_mut().into_iter().for_each(|shape| shape.push(place([a, b]))),
        }
    }

    fn close(&mut self) {
        if let Some(shape) = self.path.last_mut() {
            shape.extend(shape.first().copied());
        }
    }

    /// A table has lines both ways, so a page with only one sort gives none.
    pub fn finish(self, allowance: &Allowance) -> Rules {
        let [across, down] = [self.rules.across, self.rules.down].map(joined);
        let fits = |rules: &[Rule]| (1..=RULE_LIMIT).contains(&rules.len());
        if self.steps > STEP_LIMIT || !fits(&across) || !fits(&down) {
            return Rules::default();
        }
        allowance.spend(KEPT_RULE * (across.len() + down.len()) + Cost::time(40) * across.len() * down.len());
        Rules { across, down }
    }
}

/// Most programs draw each side of each cell on its own.
fn joined(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    for level in pieces.chunk_by_mut(|a, b| b.at - a.at < THICKNESS / 2.0) {
        level.sort_by(|a, b| a.from.total_cmp(&b.from));
        let first = rules.len();
        for piece in level {
            match rules.get_mut(first..).and_then(<[Rule]>::last_mut) {
                Some(last) if piece.from <= last.to + THICKNESS => last.to = last.to.max(piece.to),
                _ => rules.push(*piece),
            }
        }
    }
    rules.retain(|rule| rule.to - rule.from >= SHORTEST);
    rules.shrink_to_fit();
    rules
}
