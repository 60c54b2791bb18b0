use crate::action::driver::Driver;
use crate::action::secret_guard;
use deskhand_model::{Chord, Gesture, InputEvent, Key, Result};
use std::time::Duration;

fn resolved(driver: &Driver, keys: &[Key]) -> Vec<Key> {
    keys.iter().map(|key| driver.cx.platform().resolve(*key)).collect()
}

pub fn holding_keys<T>(driver: &mut Driver, keys: &[Key], during: impl FnOnce(&mut Driver) -> Result<T>) -> Result<T> {
    let keys = resolved(driver, keys);
    for key in &keys {
        driver.send(InputEvent::KeyDown(*key))?;
    }
    let result = during(driver)?;
    for key in keys.iter().rev() {
        driver.send(InputEvent::KeyUp(*key))?;
    }
    Ok(result)
}

/// For a chord that the caller chose.
pub fn press_chord(driver: &mut Driver, chord: &Chord, hold: Duration) -> Result<()> {
    let chord = &Chord(resolved(driver, &chord.0));
    driver.prepare_chord(chord)?;
    driver.show_chord(chord);
    holding_keys(driver, &chord.0, |driver| driver.cx.deadline().sleep(hold))
}

pub fn press_keys(driver: &mut Driver, keys: &[Key]) -> Result<()> {
    holding_keys(driver, keys, |_| Ok(()))
}

pub fn send_text(driver: &mut Driver, text: &str, delay: Duration) -> Result<()> {
    driver.open_session(Gesture::Keys)?;
    if let Some(secret) = driver.secret {
        secret_guard::send_keys(driver, secret, text, delay)?;
    } else if delay.is_zero() {
        driver.send(InputEvent::Text(text))?;
    } else {
        for character in text.chars() {
            driver.send(InputEvent::Text(character.encode_utf8(&mut [0; 4])))?;
            driver.cx.deadline().sleep(delay)?;
        }
    }
    driver.flush()
}
