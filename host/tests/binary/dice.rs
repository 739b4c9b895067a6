//! Seeded chance, for the tests and the benchmark. A long run sets its size with a variable.

use std::env;

pub struct Dice(u64);

impl Dice {
    /// `TEST_SEED` makes another run.
    pub fn seeded() -> Self {
        Self(setting("TEST_SEED", 1) as u64)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a, T>(&mut self, among: &'a [T]) -> &'a T {
        &among[self.below(among.len())]
    }
}

/// The number in an environment variable.
pub fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}
