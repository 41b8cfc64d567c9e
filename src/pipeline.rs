//! The flow of frames from the renderers to the sinks: in parallel, in order, and in bounded memory.
//!
//! Frames are double-buffered in *batches*: the sinks encode one batch while the next is rendered.

use crate::scene::World;
use crate::{Frame, Renderer, Result, Sink, parallel};

/// The approximate number of cells in a batch.
const CELLS_PER_BATCH: usize = 1 << 16;
const MAX_FRAMES_PER_THREAD: usize = 32;
/// The approximate limit on cells being rendered at once, on all threads. Each may take 200 bytes.
const MAX_CELLS_IN_FLIGHT: usize = 2_000_000;

/// Renders every frame of `world`, passes it to each sink, and finishes the sinks.
pub(crate) fn record_frames(world: &World, sinks: &mut [&mut dyn Sink]) -> Result<()> {
    let size = world.clip.size;
    let cells_per_frame = size.cols * size.rows;
    let frame_count = world.timeline.frame_count;
    let mut renderers = parallel::create_workers(Renderer::default);
    renderers.truncate(MAX_CELLS_IN_FLIGHT.div_ceil(cells_per_frame));
    let frames_per_thread = CELLS_PER_BATCH / (cells_per_frame * renderers.len());
    let batch_size = renderers.len() * frames_per_thread.clamp(1, MAX_FRAMES_PER_THREAD);

    let mut rendered = Vec::new();
    let mut rendering = Vec::new();
    let mut next_index = 0;
    while next_index < frame_count || !rendered.is_empty() {
        rendering.resize_with(batch_size.min(frame_count - next_index), || Frame::blank(size));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| render_batch(world, &mut renderers, next_index, &mut rendering));
            if rendered.is_empty() {
                return Ok(());
            }
            sinks.iter_mut().try_for_each(|sink| sink.frames(&rendered))
        })?;
        next_index += rendering.len();
        std::mem::swap(&mut rendered, &mut rendering);
    }
    sinks.iter_mut().try_for_each(|sink| sink.finish())
}

fn render_batch(
    world: &World,
    renderers: &mut [Renderer],
    first_index: usize,
    frames: &mut [Frame],
) {
    parallel::for_each_with_worker(
        renderers,
        (first_index..).zip(frames),
        |renderer, (index, frame)| {
            renderer.render(&world.take_snapshot(world.timeline.get_phase(index)), frame);
        },
    );
}
