//! File names as text.
//!
//! A name on disk is any bytes, but the component takes only UTF-8. So a byte that is not part of
//! a character becomes a private-use character: the Latin-1 name `caf\xE9` is written `caf\u{F7E9}`.
//! A name that really holds such a character has that character's bytes written in the same way, so
//! every name comes back exactly.

use std::borrow::Cow;

const FIRST: u32 = 0xF700;

/// The byte that this character stands for, if it stands for one.
pub fn byte_of(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(FIRST)?).ok().filter(|byte| !byte.is_ascii())
}

pub fn to_text(bytes: &[u8]) -> String {
    let stand_in = |byte: u8| char::from_u32(FIRST + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match byte_of(character) {
                Some(_) => text.extend(character.to_string().bytes().filter_map(stand_in)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().copied().filter_map(stand_in));
    }
    text
}

pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_of(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_exactly() {
        let private = "\u{F7E9}".as_bytes();
        for name in [b"plain.csv", "주문.csv".as_bytes(), b"caf\xE9", b"\xC1\xD6\xB9\xAE", private]
        {
            assert_eq!(to_bytes(&to_text(name)), name);
        }
        assert_eq!(to_text("주문.csv".as_bytes()), "주문.csv");
        assert_ne!(to_text(private), to_text(b"\xE9"));
    }
}
