//! Turn a model with the mouse: `cargo run --example widget --features ratatui -- part.stl`

use ascii3d::widget::Canvas;
use ascii3d::{Options, Result, Scene};
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, MouseEventKind,
};
use ratatui::crossterm::execute;
use ratatui::widgets::Block;

const DEGREES_PER_COLUMN: f64 = 2.0;

fn main() -> Result<()> {
    let shape = std::env::args_os().nth(1).unwrap_or("trefoil".into());
    let scene = Scene::open(shape, Options::new())?;
    let (mut snapshot, mut canvas, mut pointer) = (scene.at(0.0), Canvas::default(), [0.0; 2]);

    ratatui::run(|terminal| {
        execute!(terminal.backend_mut(), EnableMouseCapture)?;
        loop {
            terminal.draw(|frame| {
                let border = Block::bordered().title(" Drag to turn, or press a key to leave ");
                frame.render_stateful_widget(snapshot, border.inner(frame.area()), &mut canvas);
                frame.render_widget(border, frame.area());
            })?;
            match event::read()? {
                Event::Key(key) if key.is_press() => break,
                Event::Mouse(mouse) => {
                    // A cell is twice as tall as it is wide.
                    let [x, y] = [f64::from(mouse.column), 2.0 * f64::from(mouse.row)];
                    if matches!(mouse.kind, MouseEventKind::Drag(_)) {
                        snapshot.camera.azimuth -= (x - pointer[0]) * DEGREES_PER_COLUMN;
                        snapshot.camera.elevation += (y - pointer[1]) * DEGREES_PER_COLUMN;
                    }
                    pointer = [x, y];
                }
                _ => {}
            }
        }
        Ok(execute!(terminal.backend_mut(), DisableMouseCapture)?)
    })
}
