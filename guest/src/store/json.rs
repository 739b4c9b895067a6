//! Writes the JSON of stored records.

use crate::folder::IoError;
use serde::Serialize;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, IoError> {
    serde_json::to_vec(value).map_err(|_| IoError::Other("the state cannot be written as JSON"))
}
