//! Reading keyboard, mouse and resize events from the terminal.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use ascii3d::Result;
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};

use crate::signals;
use crate::terminal_state::lock_state;

/// The longest wait for input. It bounds the time to notice a terminal that closed without a signal.
const INPUT_TIMEOUT: Duration = Duration::from_millis(500);
/// The wait that distinguishes the Escape key from the start of an escape sequence.
const ESCAPE_TIMEOUT: Duration = Duration::from_millis(50);

/// Passes events to `listener` until the terminal is closed or released.
pub fn forward_events(listener: &impl Fn(Result<Event>)) -> io::Result<()> {
    let mut is_dragging = false;
    let mut lookahead = None;
    while io::stdout().is_terminal() && lock_state().is_some() {
        while let Some(event) = take_or_read_event(&mut lookahead)? {
            match event {
                Event::Key(key) if key.is_release() => continue,
                #[cfg(unix)]
                Event::Key(key) if is_control_key(key, 'z') => {
                    signals::suspend_job();
                    continue;
                }
                // The sequence of an arrow key or a mouse move can be split across reads, so that its
                // first byte is parsed as Escape. That must not quit the viewer.
                Event::Key(key) if key.code == KeyCode::Esc => {
                    lookahead =
                        read_event(if is_dragging { INPUT_TIMEOUT } else { ESCAPE_TIMEOUT })?;
                    if matches!(lookahead.as_ref().and_then(to_char), Some('[' | 'O')) {
                        lookahead = None;
                        skip_escape_sequence()?;
                        continue;
                    }
                }
                Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => continue,
                Event::Mouse(mouse) => {
                    is_dragging =
                        matches!(mouse.kind, MouseEventKind::Down(_) | MouseEventKind::Drag(_));
                }
                _ => {}
            }
            listener(Ok(event));
        }
    }
    Ok(())
}

fn take_or_read_event(lookahead: &mut Option<Event>) -> io::Result<Option<Event>> {
    if lookahead.is_some() { Ok(lookahead.take()) } else { read_event(INPUT_TIMEOUT) }
}

fn read_event(timeout: Duration) -> io::Result<Option<Event>> {
    // In the background, input belongs to the shell, and a read would block until the next key.
    while lock_state().as_ref().is_some_and(|state| !state.is_active) {
        thread::sleep(signals::POLL_INTERVAL);
    }
    event::poll(timeout)?.then(event::read).transpose()
}

fn to_char(event: &Event) -> Option<char> {
    event.as_key_event()?.code.as_char()
}

/// Discards the parameter bytes and the final byte of an escape sequence.
fn skip_escape_sequence() -> io::Result<()> {
    while read_event(INPUT_TIMEOUT)?.is_some_and(|event| matches!(to_char(&event), Some('0'..='?')))
    {
    }
    Ok(())
}

/// Whether `key` is Ctrl and `letter`.
pub fn is_control_key(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}
