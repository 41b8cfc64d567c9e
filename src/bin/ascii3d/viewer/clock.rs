//! The playback clock. It follows real time, so a slow terminal skips frames.

use std::time::{Duration, Instant};

use ascii3d::Clip;

/// Keeps rounding errors from selecting the previous frame at a frame boundary.
const EPSILON_SECONDS: f64 = 1e-6;

pub struct PlaybackClock {
    start_time: Instant,
    /// The time within the loop at `start_time`.
    start_seconds: f64,
}

pub struct PlaybackPosition {
    pub frame_index: usize,
    pub next_frame_time: Instant,
}

impl PlaybackClock {
    /// A clock that shows `frame_index` at `start_time`.
    pub fn new(clip: &Clip, frame_index: usize, start_time: Instant) -> Self {
        Self { start_time, start_seconds: clip.time(frame_index) }
    }

    pub fn get_position(&self, clip: &Clip, now: Instant) -> PlaybackPosition {
        let elapsed = (now - self.start_time).as_secs_f64();
        let seconds = (self.start_seconds + elapsed + EPSILON_SECONDS) % clip.duration();
        let frame_index = ((seconds * clip.fps) as usize).min(clip.frames - 1);
        let remaining = (clip.time(frame_index + 1) - seconds).max(0.0) + EPSILON_SECONDS;
        PlaybackPosition { frame_index, next_frame_time: now + Duration::from_secs_f64(remaining) }
    }
}

#[cfg(test)]
mod tests {
    use ascii3d::{Palette, Rgb, Size};

    use super::*;

    #[test]
    fn frames_follow_the_time_and_the_last_is_held() {
        let palette = Palette::new(Rgb([0; 3]), Rgb([255; 3]), []);
        let mut clip = Clip::new(Size { cols: 1, rows: 1 }, 10, 10.0, palette);
        clip.hold = 1.0;
        let start = Instant::now();
        let clock = PlaybackClock::new(&clip, 3, start);
        for (millis, expected_index, expected_next_millis) in [
            (0, 3, 100.0),
            (450, 7, 500.0),
            (1200, 9, 1700.0),
            (1700, 0, 1800.0),
            (20_000, 3, 20_100.0),
        ] {
            let position = clock.get_position(&clip, start + Duration::from_millis(millis));
            let next_millis = (position.next_frame_time - start).as_secs_f64() * 1e3;
            assert_eq!(position.frame_index, expected_index);
            assert_eq!(next_millis.round(), expected_next_millis);
        }
    }
}
